package start

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/driver"
	"github.com/iterative-works/iw/internal/work/issues"
)

// Open takes the user to the checkout's workspace, and creates that first if it is
// absent. A start, a removal or an undo that was killed is first finished or taken back.
func Open(ctx context.Context, p *project.Project, caller *op.Caller, c *project.Checkout, opts Options) (project.Report, error) {
	if opts.FromIssue {
		if c.TrackerKey() == "" {
			return p.Failure(c.Key, nil), fault.New(project.CodeMissingKey, "%s is not the key of an issue in the tracker, so --from-issue has no text", c.Key).
				WithHint("Give it the issue's key with 'iw rename %s KEY', or use --prompt", c.Key)
		}
		task, err := issues.TaskOf(ctx, p, caller, c.TrackerKey(), opts.Prompt)
		if err != nil {
			return p.Failure(c.Key, nil), err
		}
		opts.Prompt = task.Prompt
	}
	s := newStarter(p, caller, Issue{Key: c.Key}, opts)
	_, err := driver.Run(ctx, p, caller, driver.Operation{
		Command: "open", Key: c.Key, Recover: s.planRecovery,
		Plan: func(ctx context.Context) (plan.Plan, error) { return s.planOpen(ctx, c) },
	})
	return s.conclude(ctx, err)
}

func (s *starter) planOpen(ctx context.Context, seen *project.Checkout) (plan.Plan, error) {
	c, err := s.project.Reread(ctx, seen)
	if err != nil {
		return nil, err
	}
	if c.Missing {
		return nil, cmp.Or(c.BrokenLink(), notFound(ctx, s.project, c, project.Absence(s.project, c)))
	}
	if err := s.project.PlanRepair(c).RunUnlessDry(ctx); err != nil {
		return nil, err
	}
	killed, err := findKilled(ctx, s.project, s.caller, c.Key)
	if err != nil {
		return nil, err
	}
	if killed == nil {
		return s.planLaunch(ctx, c)
	}
	if err := s.launch.Prepare(ctx, config.ScopeHooks, config.ScopePanes, config.ScopeAgents); err != nil {
		return nil, err
	}
	return s.planFinishKilled(ctx, killed)
}

// planLaunch is for a worktree that is whole. Its new ties come first, since the launch goes by them.
func (s *starter) planLaunch(ctx context.Context, c *project.Checkout) (plan.Plan, error) {
	if s.opts.Lead != nil || len(s.opts.Members) > 0 {
		tie := plan.Plan{{Do: func(context.Context) error {
			return c.Amend(func(record *project.Record) {
				record.Lead = s.opts.Lead
				record.Members = project.WithTies(record.Members, s.opts.Members...)
			})
		}}}
		if err := tie.RunUnlessDry(ctx); err != nil {
			return nil, err
		}
	}
	return s.launch.PlanOpen(ctx, c)
}

// Find is Project.Find for an open. Its error says how to reach a workspace that has outlived the worktree.
func Find(ctx context.Context, p *project.Project, name string) (*project.Checkout, error) {
	c, err := p.Find(ctx, name)
	if !fault.Is(err, project.CodeNotFound) {
		return c, err
	}
	key, _ := p.ParseKey(name)
	dir := p.DirFor(key)
	if key == "" || project.GoesOnAfter(key, name) || paths.Exists(dir) { // the name is not that worktree's
		return nil, err
	}
	return nil, notFound(ctx, p, &project.Checkout{Key: key, Worktree: git.Worktree{Dir: dir}, Ref: p.Ref(key, dir)}, err)
}

// notFound is the error for a checkout without a folder: the usual one, unless a workspace has
// outlived it. That keeps the key from being started, so the user is told how to get there.
func notFound(ctx context.Context, p *project.Project, c *project.Checkout, usual error) error {
	workspace, err := p.WorkspaceOf(ctx, c)
	if err != nil {
		return usual
	}
	info := p.BackendOf(c).Describe()
	return fault.New(project.CodeNotFound, "Worktree not found: %s, though %s '%s' is open", filepath.Base(c.Dir), info.Noun, workspace.Name).
		WithHint("Get there with: %s\nOnce it is closed, '%s' creates a new worktree", info.Reach(workspace), p.CommandToStart(c))
}
