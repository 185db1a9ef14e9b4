package launch

import (
	"context"
	"slices"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/work/talk"
)

// planHandOver gives open's prompt to the agent that is running, in place of
// starting another. With --agent, only one of that name will do. It is empty if
// there is no such agent.
func (l *Launcher) planHandOver(r *Result) plan.Plan {
	if r.Workspace == nil || l.Options.Prompt == nil && l.Options.Agent == "" {
		return nil
	}
	views := r.Checkout.Agents(r.Workspace)
	n := slices.IndexFunc(views, func(v agent.View) bool {
		return v.Running() && (l.Options.Agent == "" || l.Options.Agent == nameOf(v))
	})
	if n < 0 {
		return nil
	}
	running := views[n]
	var steps plan.Plan
	if len(l.Options.Prompt) == 0 {
		steps.AddLines(func(context.Context) error {
			l.Caller.Console.Say("%s is already running in '%s'", running.Kind, r.Workspace.Name)
			return nil
		})
		return steps
	}
	steps.Add(func(ctx context.Context) error {
		message := talk.SendRequest{Target: talk.Target{Pane: running.Pane}, Text: string(l.Options.Prompt)}
		if _, err := talk.Send(ctx, l.Project, l.Caller, r.Checkout, message); err != nil {
			return err
		}
		l.Caller.Console.Say("Prompt sent to %s in '%s'", running.Kind, r.Workspace.Name)
		return nil
	}, "send the prompt to %s", running.Kind)
	return steps
}

// nameOf is what --agent calls an agent.
func nameOf(v agent.View) string {
	if v.Run != nil && v.Run.Name != "" {
		return v.Run.Name
	}
	return v.Kind
}

// kindOf is the kind of the agent that --agent calls name.
func (l *Launcher) kindOf(name string) string {
	chosen, _ := agent.Lookup(&l.Project.Config.Config, name, false)
	return chosen.Kind
}
