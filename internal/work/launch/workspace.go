package launch

import (
	"context"
	"errors"
	"strings"

	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/port"
)

// planWorkspace creates the workspace if it is absent. Ports and trust come
// first, since its first shell reads them.
func (l *Launch) planWorkspace(trusted bool) plan.Plan {
	p := l.project
	c := l.Checkout
	var steps plan.Plan
	if l.Workspace == nil || l.wantsSetup() {
		if len(p.Config.Ports) > 0 {
			steps.Add(func(ctx context.Context) error {
				_, err := p.Variables(ctx, c, nil)
				return err
			}, "reserve ports for %s", strings.Join(p.Config.Ports, ", "))
		}
		steps.AddLines(func(ctx context.Context) error { return l.inheritTrust(ctx, trusted) })
	}
	if l.options.AsMember {
		return steps
	}
	steps.AddLines(func(context.Context) error { return p.RecordOpen(c, l.to) })
	if l.Workspace == nil {
		info := p.Backend.Describe()
		steps.Add(l.createWorkspace, "create the %s %s '%s'", info.Name, info.Noun, c.Ref.Name)
	}
	steps.AddLines(func(ctx context.Context) error {
		project.Remember(ctx, p.Repo)
		l.tellOfOthers()
		return nil
	})
	return steps
}

// inheritTrust passes direnv's and mise's trust on to a worktree that is new to iw.
// A launch that runs none of the project's code leaves that to a later one.
func (l *Launch) inheritTrust(ctx context.Context, trusted bool) error {
	c := l.Checkout
	if l.newWorktree || c.Record.Untrusted || (!c.Record.MadeByStart && !c.Record.Open) {
		if err := c.Hooks().ExpectTrust(c.Dir); err != nil {
			return err
		}
	}
	if !trusted || l.options.NoHooks {
		return nil
	}
	warnings, err := c.Hooks().InheritTrust(ctx, l.project.Repo.Main, c.Dir)
	l.warnAll(warnings)
	return err
}

func (l *Launch) createWorkspace(ctx context.Context) error {
	backend := l.project.Backend
	ref := l.Checkout.Ref
	l.caller.Emit(l.progress(Creating))
	// A Ctrl-C must not leave it unknown whether there is a workspace to take back.
	uninterrupted := context.WithoutCancel(ctx)
	workspace, err := backend.Create(uninterrupted, ref)
	switch {
	case errors.Is(err, port.ErrExists): // a killed start's request arrived late, or a plugin has restored it
		workspace, err = l.project.WorkspaceOf(ctx, l.Checkout)
	case err == nil && ctx.Err() != nil:
		err = errors.Join(ctx.Err(), backend.Close(uninterrupted, ref))
	}
	if err != nil {
		return err
	}
	l.Workspace = &workspace
	l.caller.Emit(l.progress(Created))
	return nil
}

// progress is the event of the workspace reaching a stage.
func (l *Launch) progress(stage WorkspaceStage) WorkspaceProgress {
	workspace := port.Workspace{Name: l.Checkout.Ref.Name}
	if l.Workspace != nil {
		workspace = *l.Workspace
	}
	return WorkspaceProgress{Stage: stage, Key: l.Checkout.Key, Backend: l.to.Backend.Describe(), Workspace: workspace, NewWorktree: l.newWorktree}
}
