package work

import (
	"context"
	"slices"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/port"
)

// handToAgent gives open's prompt to the agent that is running, in place of
// starting another. With --agent, only one of that name will do.
func (l launcher) handToAgent(ctx context.Context, issue *Issue, workspace port.Workspace) (handed bool, err error) {
	if l.opts.Prompt == nil && l.opts.Agent == "" {
		return false, nil
	}
	views := agentsIn(issue, &workspace)
	n := slices.IndexFunc(views, func(v agent.View) bool {
		name := v.Kind
		if v.Run != nil && v.Run.Name != "" {
			name = v.Run.Name
		}
		return v.Running() && (l.opts.Agent == "" || l.opts.Agent == name)
	})
	if n < 0 {
		return false, nil
	}
	if len(l.opts.Prompt) == 0 {
		l.UI.Say("%s is already running in '%s'", views[n].Kind, workspace.Name)
		return true, nil
	}
	if _, err := l.submit(ctx, issue, views[n].Pane, string(l.opts.Prompt), false); err != nil {
		return true, err
	}
	l.UI.Say("Prompt sent to %s in '%s'", views[n].Kind, workspace.Name)
	return true, nil
}

// resumption is the action that brings back an agent whose terminal vanished, or nil.
func (l launcher) resumption(ctx context.Context, issue *Issue, workspace port.Workspace) (*hooks.Action, error) {
	record, err := issue.agentSite().Read()
	slices.Reverse(record.Runs)
	n := slices.IndexFunc(record.Runs, agent.Run.Interrupted)
	if err != nil || n < 0 || issue.site().Queued() {
		return nil, err
	}
	was := record.Runs[n]
	forget := func() error {
		return issue.agentSite().Update(ctx, func(r *agent.Record) error {
			if run := r.Of(was.Owner); run != nil {
				run.Quit = true
			}
			return nil
		})
	}
	// herdr lists an agent that it is going to resume from the moment it starts.
	if slices.ContainsFunc(agentsIn(issue, &workspace), agent.View.Running) {
		return nil, forget()
	}
	cfg, err := l.consented(ctx, "agents."+was.Name+".")
	if err != nil {
		return nil, err
	}
	chosen, err := agent.Lookup(was.Name, cfg.Agents, false)
	if err != nil || chosen.Resume == "" {
		l.UI.Warn("%s was running in %s, and has no resume command. Launch it with --agent NAME, and set agents.NAME.resume", was.Kind, issue.Key)
		return nil, forget()
	}
	if err := l.checkInstalled(ctx, was.Name, chosen.Resume); err != nil {
		return nil, err
	}
	l.UI.Say("Resuming %s in '%s'...", was.Name, workspace.Name)
	return l.supervised(hooks.Action{Command: chosen.Resume}, Supervision{Name: was.Name, Kind: chosen.Kind})
}
