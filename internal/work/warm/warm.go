// Package warm keeps a project's spare checkouts at the configured number, and gives
// one to a start.
package warm

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/spare"
	"github.com/iterative-works/iw/internal/ui"
)

// Options are the flags of iw warm.
type Options struct{ Clear, DryRun bool }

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
	f := &filler{project: p, caller: caller, output: caller.Console.Err}
	var question plan.Plan
	if !opts.Clear {
		var err error
		question, err = p.Consent(caller).Essential().Settle(ctx, opts.DryRun, config.ScopeSpares, config.ScopeWarm, config.ScopeWorktreePath, config.ScopeProjectName)
		if err != nil {
			return f.report, err
		}
		f.wanted = p.Config.Worktree.Spares
	}
	f.pool = poolOf(p)
	if opts.DryRun {
		return f.show(ctx, question)
	}
	release, err := f.pool.Preempt(ctx)
	if err != nil {
		return f.report, err
	}
	err = f.fill(ctx)
	release()
	if err != nil {
		return f.report, err
	}
	noteFailure(ctx, f.pool, nil)
	if f.pool.RefillRequested() { // by a start that ran meanwhile
		refillLater(ctx, p)
	}
	switch {
	case opts.Clear:
		caller.Console.Say("Deleted %s", ui.Count(f.report.Deleted, "spare"))
	case f.wanted == 0:
		caller.Console.Say("No spares are kept. To keep one, set worktree.spares = 1 in %s or your own config", config.ProjectFile)
	default:
		caller.Console.Say("%s ready", ui.Count(f.report.Ready, "spare"))
	}
	return f.report, nil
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
	// output gets that of hooks.warm.
	output io.Writer
	wanted int
	// background is set for a refill, which keeps spares of an earlier commit.
	background bool
	report     Report
}

func (f *filler) show(ctx context.Context, question plan.Plan) (Report, error) {
	steps, err := f.plan(ctx)
	if err != nil {
		return f.report, err
	}
	steps = slices.Concat(question, steps)
	f.report.Plan = steps.Lines()
	if len(f.report.Plan) == 0 {
		f.caller.Console.Say("There is nothing to do")
	} else {
		f.caller.Console.Say("iw would:\n%s", steps)
	}
	return f.report, nil
}

func (f *filler) fill(ctx context.Context) error {
	steps, err := f.plan(ctx)
	if err != nil {
		return err
	}
	return steps.Run(ctx)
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
	recipe := spare.Recipe{Commit: base.Commit, Warm: f.project.Config.Hooks.Warm}
	fit, unwanted, err := f.pool.Sort(ctx, recipe)
	if err != nil {
		return nil, err
	}
	for _, s := range slices.Backward(fit) {
		if f.report.Ready == f.wanted || !f.background && s.Commit != recipe.Commit {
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
	f.caller.Console.Note("Making spare %d of %d...", f.report.Ready+1, f.wanted)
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
		Stdout: f.output, Stderr: f.output, Files: []*os.File{hold},
		// A session of its own would lose the refill's low priority.
		Group: f.background, Session: !f.background,
	}.Run(ctx)
	if err == nil || ctx.Err() != nil {
		return err
	}
	return fault.New(spare.CodeWarmFailed, "hooks.warm failed: %s (%w)", command, err).
		WithHint("Fix the command, and run 'iw warm' again. Until then, start checks out afresh")
}
