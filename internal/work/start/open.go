package start

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/store"
	"github.com/iterative-works/iw/internal/work/launch"
)

// Open focuses a checkout's workspace, and creates it first if it is absent. The
// empty name is the current worktree.
func Open(ctx context.Context, p *project.Project, caller *op.Caller, name string, opts launch.Options) []project.Report {
	launcher := &launch.Launcher{Project: p, Caller: caller, Options: opts}
	return launcher.Finish(ctx, openName(ctx, launcher, name))
}

// OpenAll brings back the workspaces that iw opened and has not closed. It focuses
// none. The main checkout's comes first, since a backend may nest the others under it.
func OpenAll(ctx context.Context, p *project.Project, caller *op.Caller, opts launch.Options) ([]project.Report, error) {
	reports, err := reopen(ctx, p, caller, opts)
	if err == nil && len(reports) == 0 {
		caller.Console.Say("No workspace of %s was open", p.Name())
	}
	return reports, err
}

// OpenEverywhere is OpenAll for each repository that iw has seen. One that fails
// does not stop the others, and gets a report without a key.
func OpenEverywhere(ctx context.Context, connect project.Connect, caller *op.Caller, opts launch.Options) ([]project.Report, error) {
	projects, problems := project.Known(ctx, connect)
	var all []project.Report
	for _, p := range projects {
		reports, err := reopen(ctx, p, caller, opts)
		all = append(all, reports...)
		if err != nil {
			all = append(all, p.Failure("", fmt.Errorf("%s: %w", p.Repo.Root(), err)))
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	for _, problem := range problems {
		all = append(all, project.Report{Error: fault.From(problem)})
	}
	if len(all) == 0 {
		caller.Console.Say("No workspace of any repository was open")
	}
	return all, nil
}

func reopen(ctx context.Context, p *project.Project, caller *op.Caller, opts launch.Options) ([]project.Report, error) {
	all, err := project.CheckoutsWithMain(ctx, p)
	if err != nil {
		return nil, err
	}
	opts.NoFocus = true
	launcher := &launch.Launcher{Project: p, Caller: caller, Options: opts, Restoring: true}
	var results []*launch.Result
	for _, c := range all {
		if c.Record.Open && !c.Missing {
			results = append(results, openName(ctx, launcher, c.ExactName()))
		}
	}
	return launcher.Finish(ctx, results...), nil
}

// opener is the launch of one name.
type opener struct {
	project  *project.Project
	caller   *op.Caller
	launcher *launch.Launcher
	result   *launch.Result
	held     *held
}

// held is what an opener has once it runs. A dry run has none of it.
type held struct {
	// lock is the key's.
	lock *store.Lock
	// keepWorktree is set once a new worktree may hold the user's work.
	keepWorktree bool
}

func newOpener(launcher *launch.Launcher, name string) opener {
	return opener{project: launcher.Project, caller: launcher.Caller, launcher: launcher, result: &launch.Result{Name: name}, held: &held{}}
}

func openName(ctx context.Context, launcher *launch.Launcher, name string) *launch.Result {
	o := newOpener(launcher, name)
	o.result.Fail(o.open(ctx))
	return o.result
}

func (o opener) open(ctx context.Context) error {
	c, lock, err := o.project.Hold(ctx, o.result.Name)
	if fault.Is(err, project.CodeNotFound) {
		key, _ := o.project.ParseKey(o.result.Name)
		dir := o.project.DirFor(key)
		if paths.Exists(dir) { // the name is not that worktree's
			return err
		}
		return o.notFound(ctx, &project.Checkout{Key: key, Worktree: git.Worktree{Dir: dir}, Ref: o.project.Ref(key, dir)})
	}
	if err != nil {
		return err
	}
	defer lock.Release()
	o.held.lock = lock
	o.result.Name = c.Key
	if c.Missing {
		return cmp.Or(c.BrokenLink(), o.notFound(ctx, c))
	}
	if paths.Exists(o.project.StartJournal(c.Key).Path) {
		if _, err := o.launcher.Prepare(ctx, config.ScopeHooks, config.ScopePanes, config.ScopeAgents); err != nil {
			return err
		}
	}
	steps, err := o.planRecovery(ctx, c.Key, func(ctx context.Context) (plan.Plan, error) { return o.planOpen(ctx, c) })
	if err != nil {
		return err
	}
	return steps.Run(ctx)
}

func (o opener) planOpen(ctx context.Context, c *project.Checkout) (plan.Plan, error) {
	if !paths.Exists(c.Dir) { // a killed start was just taken back
		return nil, o.project.NotFound(c.Key)
	}
	o.result.Checkout = c
	return o.launcher.PlanOpen(ctx, o.result)
}

// notFound is the error for a checkout without a folder. A workspace that has
// outlived it keeps the key from being started, so the user is told how to get there.
func (o opener) notFound(ctx context.Context, c *project.Checkout) error {
	workspace, err := o.project.WorkspaceOf(ctx, c)
	if err != nil && c.Missing {
		return project.Absence(o.project, c)
	}
	if err != nil {
		return o.project.NotFound(c.Key)
	}
	info := o.project.BackendOf(c).Describe()
	return fault.New(project.CodeNotFound, "Worktree not found: %s, though %s '%s' is open", filepath.Base(c.Dir), info.Noun, workspace.Name).
		WithHint("Get there with: %s\nOnce it is closed, 'iw start %s' creates a new worktree", info.Reach(workspace), c.Key)
}
