package launch

import (
	"context"
	"slices"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/supervise"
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
			l.Console.Say("%s is already running in '%s'", running.Kind, r.Workspace.Name)
			return nil
		})
		return steps
	}
	steps.Add(func(ctx context.Context) error {
		if err := talk.Submit(ctx, l.Project, l.Console, r.Checkout, running.Pane, string(l.Options.Prompt)); err != nil {
			return err
		}
		l.Console.Say("Prompt sent to %s in '%s'", running.Kind, r.Workspace.Name)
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

// planResume is planJobs with the action that brings back an agent whose terminal
// vanished. If that cannot be had, the plan fails once the workspace is back.
func (l *Launcher) planResume(ctx context.Context, r *Result) plan.Plan {
	var steps plan.Plan
	was, found, err := lastInterrupted(r.Checkout)
	var action *hooks.Action
	if found {
		action, err = l.resumeAction(ctx, r, was)
	}
	steps.AddLines(func(ctx context.Context) error {
		switch {
		case err != nil || !found:
			return err
		case action == nil:
			return forgetRun(ctx, r.Checkout, was)
		}
		l.Console.Say("Resuming %s in '%s'...", was.Name, r.Workspace.Name)
		return nil
	})
	steps.Append(l.planJobs(r, action))
	return steps
}

// lastInterrupted finds none while an action is waiting to start.
func lastInterrupted(c *project.Checkout) (was agent.Run, found bool, err error) {
	record, err := c.AgentSite().Read()
	if err != nil || c.Hooks().Queued() {
		return was, false, err
	}
	for _, run := range slices.Backward(record.Runs) {
		if run.Interrupted() {
			return run, true, nil
		}
	}
	return was, false, nil
}

// resumeAction is nil for a run that is not to be resumed.
func (l *Launcher) resumeAction(ctx context.Context, r *Result, was agent.Run) (*hooks.Action, error) {
	// herdr lists an agent that it is going to resume from the moment it starts.
	if slices.ContainsFunc(r.Checkout.Agents(r.Workspace), agent.View.Running) {
		return nil, nil
	}
	if err := l.Project.Consent(l.Console).Require(ctx, config.ScopeAgents.Named(was.Name)); err != nil {
		return nil, err
	}
	chosen, err := agent.Lookup(was.Name, l.Project.Config.Agents, false)
	if err != nil || chosen.Resume == "" {
		l.Console.Warn("%s was running in %s, and has no resume command. Launch it with --agent NAME, and set agents.NAME.resume", was.Kind, r.Checkout.Key)
		return nil, nil
	}
	if err := CheckInstalled(ctx, l.Project.Repo.Main, was.Name, chosen.Resume); err != nil {
		return nil, err
	}
	return supervised(l.Project.Backend, hooks.Action{Command: chosen.Resume}, supervise.Action{Name: was.Name, Kind: chosen.Kind})
}

func forgetRun(ctx context.Context, c *project.Checkout, was agent.Run) error {
	return c.AgentSite().Update(ctx, func(record *agent.Record) error {
		if run := record.Of(was.Owner); run != nil {
			run.Quit = true
		}
		return nil
	})
}
