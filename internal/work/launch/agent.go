package launch

import (
	"context"
	"slices"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/talk"
	"github.com/iterative-works/iw/port"
)

// planReuse gives open's prompt to the agent that is running, in place of
// starting another. With --agent, only one of that name will do. It is empty if
// there is no such agent.
func (l *Launch) planReuse(c *project.Checkout, workspace *port.Workspace) plan.Plan {
	if workspace == nil || (l.options.Prompt == nil && l.options.Agent == "") {
		return nil
	}
	views := c.Agents(workspace)
	n := slices.IndexFunc(views, func(v agent.View) bool {
		return v.Running() && (l.options.Agent == "" || l.options.Agent == v.Name())
	})
	if n < 0 {
		return nil
	}
	running := views[n]
	var steps plan.Plan
	if len(l.options.Prompt) == 0 {
		steps.AddLines(func(context.Context) error {
			l.caller.Emit(AgentAlreadyRunning{Kind: running.Kind, Workspace: workspace.Name})
			return nil
		})
		return steps
	}
	steps.Add(func(ctx context.Context) error {
		message := talk.SendRequest{Target: talk.Target{Pane: running.Pane}, Text: string(l.options.Prompt)}
		if _, err := talk.Send(ctx, l.project, l.caller, c, message); err != nil {
			return err
		}
		l.caller.Emit(PromptSent{Kind: running.Kind, Workspace: workspace.Name})
		return nil
	}, "send the prompt to %s", running.Kind)
	return steps
}
