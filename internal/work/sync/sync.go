// Package sync is iw sync: it brings branches up to date with their bases, and takes that back.
//
// The new commits, and any merge with uncommitted edits, are made of objects alone.
// Only then do a worktree's files and branch move, so a conflict leaves nothing to abort.
package sync

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/memo"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/store"
	"github.com/iterative-works/iw/internal/ui"
)

// Options are the flags of iw sync.
type Options struct {
	// All takes every issue, in place of those that are named.
	All bool
	// Merge merges the base into each branch, in place of a rebase.
	Merge           bool
	DryRun, NoFetch bool
}

// session is one run of iw sync.
type session struct {
	project *project.Project
	caller  *op.Caller
	opts    Options
	journal *journal
	// lock keeps other syncs out. A dry run has none.
	lock *store.Lock
	// maySign is set unless no worktree signs its commits.
	maySign bool
	// combiner has no Dir and no settings. In a dry run its objects are thrown away.
	combiner git.Combiner
	discard  func()
	snapshot project.Snapshot
	bases    *project.Bases
	// unfinished are the branches whose earlier move cannot be finished yet.
	unfinished []string
	// finishedUndo is set if this run has finished a move of a killed undo.
	finishedUndo bool

	// Many branches leave one commit for one other.
	baseDeltas memo.Table[[2]string, []git.Delta]
	baseSeries memo.Table[[2]string, git.Series]
	committers memo.Table[string, string]
}

// Sync brings the named issues up to date, parents first. The empty name is the
// current one. An issue that fails has an Error in its report, and the others go on.
func Sync(ctx context.Context, p *project.Project, caller *op.Caller, names []string, opts Options) ([]project.Report, error) {
	s, err := begin(ctx, p, caller, opts)
	if err != nil {
		return nil, err
	}
	defer s.end()
	jobs, err := s.choose(ctx, names)
	if err != nil {
		return nil, err
	}
	if err := s.fetch(ctx, jobs); err != nil {
		return nil, err
	}
	s.refreshPulls(ctx)
	s.bases = p.Bases()
	s.inspect(ctx, jobs)
	return s.conclude(ctx, s.runParentsFirst(ctx, jobs))
}

// refreshPulls renews what list and prune know of pull requests. A sync needs none of it.
func (s *session) refreshPulls(ctx context.Context) {
	if s.opts.DryRun || s.opts.NoFetch {
		return
	}
	if err := hosting.RefreshInPassing(ctx, s.project, 0); err != nil && ctx.Err() == nil {
		s.caller.Warn("The pull requests were not refreshed (%s)", ui.FirstLine(err))
	}
}

// begin also finishes what a killed run has left.
func begin(ctx context.Context, p *project.Project, caller *op.Caller, opts Options) (*session, error) {
	cfg, err := p.Repo.Config(ctx)
	if err != nil {
		return nil, err
	}
	s := &session{project: p, caller: caller, opts: opts, maySign: cfg.MergeRules("").Sign || cfg.VariesByWorktree()}
	if opts.DryRun {
		s.combiner, s.discard, err = p.Repo.History().Trial(git.Combiner{})
	} else {
		s.lock, err = store.Acquire(ctx, filepath.Join(p.Repo.StateDir(), "sync.lock"))
	}
	if err != nil {
		return nil, err
	}
	if s.journal, err = openJournal(p.Repo); err == nil {
		err = s.recover(ctx)
	}
	if err != nil {
		s.end()
		return nil, err
	}
	return s, nil
}

func (s *session) end() {
	if s.opts.DryRun {
		s.discard()
	} else {
		s.lock.Release()
	}
}

// conclude leaves the journal open after an interruption, so that the rerun counts as the same sync.
func (s *session) conclude(ctx context.Context, jobs []*job) ([]project.Report, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var reports []project.Report
	for _, j := range jobs {
		reports = append(reports, j.report)
	}
	if s.opts.DryRun {
		return reports, nil
	}
	return reports, errors.Join(s.journal.closeRun(), s.forgetRemoved(ctx))
}

// slots bounds how many issues are worked on at once. A signing key may ask for its passphrase.
func (s *session) slots() chan struct{} {
	if s.maySign && !s.opts.DryRun {
		return make(chan struct{}, 1)
	}
	return make(chan struct{}, 2*runtime.GOMAXPROCS(0))
}

// inspect finds every destination before any branch moves, while the backends are asked about agents.
func (s *session) inspect(ctx context.Context, jobs []*job) {
	var wg sync.WaitGroup
	wg.Go(func() { s.snapshot.Ask(ctx) })
	slots := s.slots()
	for _, j := range jobs {
		wg.Go(func() {
			slots <- struct{}{}
			defer func() { <-slots }()
			j.attempt(ctx, j.inspect)
		})
	}
	wg.Wait()
	s.warnOfDivergedBases(jobs)
}

func (s *session) warnOfDivergedBases(jobs []*job) {
	warned := map[string]bool{}
	for _, j := range jobs {
		if base := j.destination; base.Diverged.Commit != "" && !warned[base.Named.Ref] {
			warned[base.Named.Ref] = true
			s.caller.Warn("%s and %s have diverged, so each issue follows the one that it builds on. Bring them together with 'git pull'",
				base.Named.Name(), base.Upstream.Name())
		}
	}
}

// runParentsFirst works on separate stacks at the same time, and tells of the issues in the order that it gives.
func (s *session) runParentsFirst(ctx context.Context, jobs []*job) []*job {
	jobs = parentsFirst(jobs)
	slots := s.slots()
	for _, j := range jobs {
		go func() {
			defer close(j.done)
			if j.parent != nil {
				<-j.parent.done
			}
			slots <- struct{}{}
			defer func() { <-slots }()
			j.attempt(ctx, j.sync)
		}()
	}
	for _, j := range jobs {
		<-j.done
		j.tell()
	}
	return jobs
}

// parentsFirst links each job to its parent's, and puts it after that. A circle of bases is cut where it is met.
func parentsFirst(jobs []*job) (ordered []*job) {
	byRef := map[string]*job{}
	for _, j := range jobs {
		if j.checkout != nil && j.checkout.Branch != "" {
			byRef[git.Heads+j.checkout.Branch] = j
		}
	}
	met := map[*job]bool{}
	placed := map[*job]bool{}
	var place func(*job)
	place = func(j *job) {
		if j == nil || met[j] {
			return
		}
		met[j] = true
		parent := byRef[j.destination.Ref]
		place(parent)
		if placed[parent] {
			j.parent = parent
		}
		placed[j] = true
		ordered = append(ordered, j)
	}
	for _, j := range jobs {
		place(j)
	}
	return ordered
}
