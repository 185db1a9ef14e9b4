package sync

import (
	"context"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/memo"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/parallel"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/store"
)

// Run is a number of syncs that share one fetch, and that one iw sync --undo takes back
// together. Its Sync may be called for several issues at once, but for a parent before its children.
type Run struct {
	project *project.Project
	caller  *op.Caller
	// lock keeps other runs out. A dry run has none.
	lock    *store.Lock
	counter *counter
	// trial is where a dry run makes its commits. They are thrown away.
	trial *git.Trial

	snapshot project.Snapshot
	// targets are by admin folder. They are found before any branch moves.
	targets map[string]target
	// newTips has, by ref, where each branch is after its sync, or would be in a dry run.
	newTips sync.Map
	// baseSeries is shared, since many branches leave one commit for one other.
	baseSeries memo.Table[[2]string, git.Series]
}

// target is a branch's tip, and where that belongs.
type target struct {
	tip         string
	bases       *project.Bases
	destination project.EffectiveBase
	err         error
}

// Begin waits for any other run of the repository. The caller calls End.
func Begin(ctx context.Context, p *project.Project, caller *op.Caller) (r *Run, err error) {
	r = &Run{project: p, caller: caller}
	if plan.IsDryRun(ctx) {
		r.trial, err = p.Repo.NewTrial()
	} else {
		r.lock, err = store.Acquire(ctx, filepath.Join(p.Repo.StateDir(), "sync.lock"))
	}
	if err != nil {
		return nil, err
	}
	if r.counter, err = openCounter(ctx, p); err != nil {
		r.release()
		return nil, err
	}
	return r, nil
}

// End leaves an interrupted run open, so that its rerun counts as the same sync.
func (r *Run) End(ctx context.Context) error {
	defer r.release()
	if err := ctx.Err(); err != nil {
		return err
	}
	var steps plan.Plan
	steps.AddLines(func(context.Context) error { return r.counter.closeRun() })
	return steps.RunUnlessDry(ctx)
}

func (r *Run) release() {
	if r.lock != nil {
		r.lock.Release()
	}
	r.trial.Discard()
}

// Parallel is how many issues are worth working on at once.
func Parallel() int { return 2 * runtime.GOMAXPROCS(0) }

// Inspect finds where each of the issues belongs, while the backends are asked about
// their agents. It comes once, before Sync or Undo is called for any of them.
func (r *Run) Inspect(ctx context.Context, issues []*project.Checkout) {
	for _, issue := range issues {
		r.snapshot.Add(r.project, issue)
	}
	var wg sync.WaitGroup
	wg.Go(func() { r.snapshot.Ask(ctx) })
	bases := r.project.Bases()
	targets := parallel.Map(issues, Parallel(), func(issue *project.Checkout) target { return r.findTarget(ctx, bases, issue) })
	wg.Wait()
	r.targets = map[string]target{}
	for n, issue := range issues {
		r.targets[issue.Admin] = targets[n]
	}
}

func (r *Run) findTarget(ctx context.Context, bases *project.Bases, issue *project.Checkout) target {
	t := target{bases: bases}
	if issue.Branch == "" || issue.IsMain || issue.RecordErr != nil {
		return t
	}
	if t.tip, t.err = r.project.Repo.Tip(ctx, git.Heads+issue.Branch); t.err == nil {
		t.destination, t.err = bases.Destination(ctx, issue, t.tip)
	}
	return t
}

// BaseOf is the full name of the branch that an inspected issue is to catch up with.
func (r *Run) BaseOf(issue *project.Checkout) string { return r.targets[issue.Admin].destination.Ref }

// WarnOfDivergedBases warns once of each base of the inspected issues that has diverged from its upstream.
func (r *Run) WarnOfDivergedBases() {
	upstreams := map[string]string{}
	for _, t := range r.targets {
		if base := t.destination; base.Diverged.Commit != "" {
			upstreams[base.Named.Name()] = base.Upstream.Name()
		}
	}
	for _, base := range slices.Sorted(maps.Keys(upstreams)) {
		r.caller.Warn("%s and %s have diverged, so each issue follows the one that it builds on. Bring them together with 'git pull'", base, upstreams[base])
	}
}

// combiner makes commits as git would in the issue's worktree.
func (r *Run) combiner(ctx context.Context, issue *project.Checkout) (git.Combiner, error) {
	combiner, err := r.project.Repo.Combiner(ctx, issue.Worktree)
	return combiner.In(r.trial), err
}
