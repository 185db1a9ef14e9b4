package launch

import (
	"context"
	"errors"
	"strings"

	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/port"
)

// planWorkspace creates the workspace if it is absent. Ports and trust come
// first, since its first shell reads them.
func (l *Launcher) planWorkspace(r *Result, trusted bool) plan.Plan {
	p := l.Project
	c := r.Checkout
	var steps plan.Plan
	if r.Workspace == nil || r.wantsSetup() {
		if len(p.Config.Ports) > 0 {
			steps.Add(func(ctx context.Context) error {
				_, err := p.Variables(ctx, c, nil)
				return err
			}, "reserve ports for %s", strings.Join(p.Config.Ports, ", "))
		}
		steps.AddLines(func(ctx context.Context) error { return l.inheritTrust(ctx, r, trusted) })
	}
	steps.AddLines(func(context.Context) error { return p.RecordOpen(c, r.to) })
	if r.Workspace == nil {
		info := p.Backend.Describe()
		steps.Add(func(ctx context.Context) error { return l.createWorkspace(ctx, r) }, "create the %s %s '%s'", info.Name, info.Noun, c.Ref.Name)
	}
	steps.AddLines(func(ctx context.Context) error {
		project.Remember(ctx, p.Repo)
		l.sayOthers(c.Key, r.to)
		return nil
	})
	return steps
}

// inheritTrust passes direnv's and mise's trust on to a worktree that is new to iw.
// A launch that runs none of the project's code leaves that to a later one.
func (l *Launcher) inheritTrust(ctx context.Context, r *Result, trusted bool) error {
	c := r.Checkout
	if r.Started || c.Record.Untrusted || !c.Record.MadeByStart && !c.Record.Open {
		if err := c.Hooks().ExpectTrust(c.Dir); err != nil {
			return err
		}
	}
	if !trusted || l.Options.NoHooks {
		return nil
	}
	warnings, err := c.Hooks().InheritTrust(ctx, l.Project.Repo.Main, c.Dir)
	l.populator().warnAll(warnings)
	return err
}

func (l *Launcher) createWorkspace(ctx context.Context, r *Result) error {
	backend := l.Project.Backend
	info := backend.Describe()
	ref := r.Checkout.Ref
	noun := info.Noun
	if r.Started {
		noun = info.Name + " " + noun
		l.Caller.Console.Narrate("Creating %s '%s'...", noun, ref.Name)
	} else {
		l.Caller.Console.Narrate("Creating %s '%s' for existing worktree...", noun, ref.Name)
	}
	// A Ctrl-C must not leave it unknown whether there is a workspace to take back.
	uninterrupted := context.WithoutCancel(ctx)
	workspace, err := backend.Create(uninterrupted, ref)
	switch {
	case errors.Is(err, port.ErrExists): // a killed start's request arrived late, or a plugin has restored it
		workspace, err = l.Project.WorkspaceOf(ctx, r.Checkout)
	case err == nil && ctx.Err() != nil:
		err = errors.Join(ctx.Err(), backend.Close(uninterrupted, ref))
	}
	if err != nil {
		return err
	}
	r.Workspace = &workspace
	l.Caller.Console.Narrate("%s created", ui.Capitalised(noun))
	return nil
}
