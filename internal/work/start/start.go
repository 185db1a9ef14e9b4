// Package start gives an issue its worktree and workspace, and opens one that has them.
package start

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/driver"
	"github.com/iterative-works/iw/internal/work/issues"
	"github.com/iterative-works/iw/internal/work/launch"
	"github.com/iterative-works/iw/internal/work/source"
)

// starter is one start or open.
type starter struct {
	project *project.Project
	caller  *op.Caller
	opts    Options
	launch  *launch.Launch

	batch *Batch
	issue Issue

	// The rest is only for a start.
	branch, dir string
	// begun is set once there is a worktree to take back.
	begun *project.NewWorktree
	// holdsWork is set once that may hold the user's work.
	holdsWork bool
}

func newStarter(p *project.Project, caller *op.Caller, issue Issue, opts Options) *starter {
	batch := cmp.Or(opts.Batch, NewBatch(p, caller, opts))
	return &starter{project: p, caller: caller, opts: opts, launch: launch.New(p, caller, opts.forLaunch()), batch: batch, issue: issue}
}

// errKeyTaken means that another branch's start took the key while this one waited for its lock.
var errKeyTaken = errors.New("the key is taken")

// Start gives the issue a worktree and a workspace, and takes the user there. If it
// fails before there is a workspace, it takes back what it has made.
func Start(ctx context.Context, p *project.Project, caller *op.Caller, issue Issue, opts Options) (project.Report, error) {
	s := newStarter(p, caller, issue, issue.amend(opts))
	if err := s.launch.Prepare(ctx, opts.scopes(caller)...); err != nil {
		return s.conclude(ctx, err)
	}
	s.branch = issue.branchIn(p)
	s.dir = p.DirFor(issue.Key)
	var blockers issues.BlockerLookup
	defer func() { blockers.Stop() }()
	if err := s.planBlockerLookup(&blockers).RunUnlessDry(ctx); err != nil {
		return s.conclude(ctx, err)
	}

	planned, err := driver.Run(ctx, p, caller, driver.Operation{
		Command: "start", Key: issue.Key, Recover: s.planRecovery, Plan: s.planStart, Finish: s.takeBackAfterFailure,
	})
	if errors.Is(err, errKeyTaken) {
		return Start(ctx, p, caller, s.issue, opts)
	}
	if planned != nil {
		return project.Report{Key: issue.Key, Project: p.Name(), Path: &s.dir, Branch: &s.branch, Plan: planned}, nil
	}
	if err == nil {
		err = s.closeAttemptsJournal()
	}
	if s.launch.Workspace != nil && !opts.NoFetch {
		blockers.Warn(caller)
		s.batch.started = append(s.batch.started, s.launch.Checkout.TrackerKey())
	}
	return s.conclude(ctx, err)
}

// planBlockerLookup begins to ask the tracker, only once for an issue that has several attempts.
func (s *starter) planBlockerLookup(lookup *issues.BlockerLookup) plan.Plan {
	issueKey := key.Leading(s.issue.Key)
	// Where iw has only guessed the tracker from the remote, a script is not kept waiting for a warning.
	wanted := s.project.Config.Tracker != (config.Tracker{}) || s.opts.FromIssue || s.caller.Interactive()
	if !wanted || s.opts.NoFetch || s.opts.Lead != nil || slices.Contains(s.batch.started, issueKey) {
		return nil
	}
	return plan.Plan{{Do: func(ctx context.Context) error {
		*lookup = issues.LookUpBlockers(ctx, s.project, issueKey)
		return nil
	}}}
}

// planStart is the whole of a start, in order.
func (s *starter) planStart(ctx context.Context) (plan.Plan, error) {
	if err := s.checkKeyIsStillFree(ctx); err != nil {
		return nil, err
	}

	// An earlier start of this issue may have left only its end to do.
	killed, err := findKilled(ctx, s.project, s.caller, s.issue.Key)
	if err != nil {
		return nil, err
	}
	if killed != nil && s.mayBeOn(killed.Branch) {
		s.warnOfOtherBase(killed.Base)
		return s.planFinishKilled(ctx, killed)
	}
	inquiry := s.beginInquiry(ctx)
	defer inquiry.stop()
	checkouts, err := s.checkouts(ctx)
	if err != nil {
		return nil, err
	}
	if n := slices.IndexFunc(checkouts, s.isUnfinished); n >= 0 {
		return s.planUnfinished(ctx, checkouts[n])
	}

	// Nothing may be in the way.
	stale, others := s.splitStale(checkouts)
	if err := s.checkFree(ctx, others); err != nil {
		return nil, err
	}

	// Choose the code: the issue's branch, one with a similar name, or a new one from the base.
	src, err := s.findSource(ctx, others)
	if err := cmp.Or(inquiry.workspaceErr(), err); err != nil {
		return nil, err
	}
	if err := s.checkNotRenamedWork(ctx, src.Track, others); err != nil {
		return nil, err
	}
	similar, err := s.chooseSimilarBranch(ctx, src, inquiry.refs, others)
	if err != nil {
		return nil, err
	}
	if similar != "" {
		s.branch = similar
		s.issue.branch = similar
		return s.planStart(ctx)
	}
	if err := src.Fetch.RunUnlessDry(ctx); err != nil {
		return nil, err
	}
	src.Title = s.opts.Title
	src.Members = s.membersOf(stale)
	shareCommit := s.planSameCommit(src)
	if err := s.inspectCarry(ctx, src); err != nil {
		return nil, err
	}
	recordTrust, err := s.settleTrust(ctx, src)
	if err != nil {
		return nil, err
	}

	// Make the worktree, fill it, and open its workspace.
	checkout := &project.Checkout{Key: s.issue.Key, Ref: s.project.Ref(s.issue.Key, s.dir)}
	checkout.Dir = s.dir
	completion, err := s.planCompletion(ctx, checkout, &src.NewWorktree)
	if err != nil {
		return nil, err
	}
	return slices.Concat(shareCommit, recordTrust, s.planClearStale(stale), s.planWorktree(src, others), completion), nil
}

func (s *starter) findSource(ctx context.Context, others []*project.Checkout) (*source.Source, error) {
	base, err := s.baseRef(ctx, others)
	if err != nil {
		return nil, err
	}
	return s.batch.sources.Find(ctx, source.Request{
		Dir: s.dir, Branch: s.branch, Base: base, DefaultBase: s.project.Config.Worktree.Base, PullRequest: s.opts.PR, PullRemote: s.opts.PRRemote,
		NameIsMadeUp: s.issue.keyFromTitle, KeepBase: s.opts.KeepBase,
	})
}

// conclude follows the driver, and so holds no lock: attaching returns only when the user detaches.
func (s *starter) conclude(ctx context.Context, err error) (project.Report, error) {
	if s.launch.Workspace == nil {
		return project.Report{Key: s.issue.Key, Project: s.project.Name()}, err
	}
	if err == nil {
		s.batch.launches = append(s.batch.launches, s.launch)
	}
	if err == nil && s.opts.Batch == nil {
		err = s.batch.Finish(ctx)[0].Err
	}
	return s.launch.Report(), err
}
