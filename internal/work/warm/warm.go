// Package warm keeps a project's spare checkouts at the configured number, and gives
// one to a start.
package warm

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/consent"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/spare"
	"github.com/iterative-works/iw/internal/work/driver"
)

// Options are the flags of iw warm.
type Options struct{ Clear bool }

// Report is the outcome of iw warm.
type Report struct {
	// Ready is the number of spares afterwards.
	Ready   int      `json:"ready"`
	Made    int      `json:"made"`
	Deleted int      `json:"deleted"`
	Plan    []string `json:"plan,omitempty"`
}

// Warm brings the spares to the configured number and the base's commit, or deletes them all.
func Warm(ctx context.Context, p *project.Project, caller *op.Caller, opts Options) (Report, error) {
	if !opts.Clear {
		err := p.Consent(caller).Essential().Require(ctx, config.ScopeSpares, config.ScopeWarm, config.ScopeWorktreePath, config.ScopeProjectName)
		if err != nil {
			return Report{}, err
		}
	}
	f := &filler{project: p, pool: poolOf(p), caller: caller, wanted: p.Config.Worktree.Spares}
	if opts.Clear {
		f.wanted = 0
	}
	release := func() {}
	takeTurn := plan.Plan{{Do: func(ctx context.Context) error {
		turn, err := f.pool.Preempt(ctx)
		if err == nil {
			release = sync.OnceFunc(turn)
		}
		return err
	}}}
	if err := takeTurn.RunUnlessDry(ctx); err != nil {
		return Report{}, err
	}
	defer release()
	planned, err := driver.Run(ctx, p, caller, driver.Operation{Command: "warm", Plan: f.plan, Finish: func(ctx context.Context, err error) error {
		release()
		if err != nil {
			return err
		}
		noteFailure(ctx, f.pool, nil)
		if f.pool.RefillRequested() { // by a start that ran meanwhile
			refillLater(ctx, p)
		}
		return nil
	}})
	f.report.Plan = planned
	return f.report, err
}

// poolOf keeps the spares in the deepest folder that all worktrees share.
func poolOf(p *project.Project) spare.Pool {
	const anyKey = "\x00"
	shared, _, _ := strings.Cut(p.Config.Worktree.Dir(p.Repo.Root(), p.Name(), anyKey), anyKey)
	return spare.Pool{Repo: p.Repo, Folder: paths.Real(filepath.Dir(shared))}
}

// filler is one round of making and deleting spares.
type filler struct {
	project *project.Project
	pool    spare.Pool
	caller  *op.Caller
	wanted  int
	// background is set for a refill, which keeps spares of an earlier commit.
	background bool
	report     Report
}

func (f *filler) plan(ctx context.Context) (plan.Plan, error) {
	if f.wanted == 0 {
		return f.planDeletion(f.pool.All()), nil
	}
	// Not the main checkout's HEAD: that may be a stranger's branch, whose code hooks.warm would run.
	base, err := f.project.Bases().Of(ctx, &project.Checkout{})
	if err != nil {
		return nil, err
	}
	if base.Commit == "" {
		return nil, fault.New(project.CodeBadBase, "There is no default branch to make spares of").
			WithHint("Make a first commit, or set worktree.base")
	}
	stranger, err := f.project.StrangerIn(ctx, base.Commit)
	if err != nil {
		return nil, err
	}
	if stranger.Key != "" {
		return nil, fault.New(consent.CodeUntrusted, "%s has the code of %s, a pull request that you have not trusted", base.Name(), stranger.Key).
			WithHint("Check worktree.base")
	}
	recipe := spare.Recipe{Commit: base.Commit, Warm: f.project.Config.Hooks.Warm}
	fit, unwanted, err := f.pool.Sort(ctx, recipe)
	if err != nil {
		return nil, err
	}
	for _, s := range slices.Backward(fit) {
		if f.report.Ready == f.wanted || (!f.background && s.Commit != recipe.Commit) {
			unwanted = append(unwanted, s)
		} else {
			f.report.Ready++
		}
	}
	steps := f.planDeletion(unwanted)
	lines := []string{"check out " + base.Name() + " as a spare in " + f.pool.Folder}
	for _, command := range recipe.Warm {
		lines = append(lines, "run there: "+command)
	}
	for range f.wanted - f.report.Ready {
		steps.AddLines(func(ctx context.Context) error { return f.make(ctx, recipe) }, lines...)
	}
	return steps, nil
}

func (f *filler) planDeletion(spares []spare.Spare) plan.Plan {
	var steps plan.Plan
	for _, s := range spares {
		var lines []string
		if s.Dir != "" {
			lines = []string{"delete the spare " + s.Dir}
		}
		steps.AddLines(func(context.Context) error {
			deleted, err := s.Delete()
			if deleted && s.Dir != "" {
				f.report.Deleted++
			}
			return err
		}, lines...)
	}
	return steps
}

func (f *filler) make(ctx context.Context, recipe spare.Recipe) error {
	f.caller.Emit(MakingSpare{Number: f.report.Ready + 1, Of: f.wanted})
	if err := f.pool.Make(ctx, recipe, f.runWarm); err != nil {
		return err
	}
	f.report.Made++
	f.report.Ready++
	return nil
}

// runWarm gives the command no key, branch or port, since a spare has none yet.
func (f *filler) runWarm(ctx context.Context, command, dir string, hold *os.File) error {
	vars := []string{"IW_PROJECT=" + f.project.Name(), "IW_MAIN=" + f.project.Repo.Root(), "IW_WORKTREE=" + dir}
	err := run.Cmd{
		Name: "/bin/sh", Args: []string{"-c", "--", command}, Dir: dir, Env: hooks.WithVariables(run.Environ(), vars),
		Stdout: f.caller.Progress, Stderr: f.caller.Progress, Files: []*os.File{hold},
		// A session of its own would lose the refill's low priority.
		Group: f.background, Session: !f.background,
	}.Run(ctx)
	if err == nil || ctx.Err() != nil {
		return err
	}
	return fault.New(spare.CodeWarmFailed, "hooks.warm failed: %s (%w)", command, err).
		WithHint("Fix the command, and run 'iw warm' again. Until then, start checks out afresh")
}
