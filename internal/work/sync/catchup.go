package sync

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/landed"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
)

// catchUp is the making of one branch's new tip.
type catchUp struct {
	*job
	target
	// onto is the destination, where this run has put it.
	onto     project.Base
	combiner git.Combiner
	// series are the branch's own commits.
	series git.Series
}

func (j *job) newCatchUp(ctx context.Context, t target) (c *catchUp, err error) {
	c = &catchUp{job: j, target: t, onto: t.destination.Base}
	c.combiner, err = j.combiner(ctx, j.issue)
	c.combiner.ForkPoint = t.destination.ForkPoint
	if parent, synced := j.newTips.Load(c.onto.Ref); synced && parent != c.onto.Commit {
		c.combiner.ForkPoint = cmp.Or(t.destination.ForkPoint, c.onto.Commit)
		c.onto.Commit, _ = parent.(string)
	}
	return c, err
}

func (c *catchUp) plan(ctx context.Context) (steps plan.Plan, err error) {
	if c.series, err = c.combiner.Series(ctx, c.onto.Commit, c.tip); err != nil {
		return nil, err
	}
	if err := c.requireBase(ctx); err != nil {
		return nil, err
	}
	landedOn, err := c.landedOn(ctx)
	if err != nil {
		return nil, err
	}
	if landedOn != "" {
		c.result.Skipped = "landed: its work is on " + landedOn
		return nil, nil
	}
	c.result.Sync = &project.SyncReport{Base: c.onto.Name(), From: c.tip}
	c.result.Kept = c.destination.KeptNote()
	to, err := c.newTip(ctx)
	if err != nil {
		return nil, err
	}
	c.newTips.Store(git.Heads+c.issue.Branch, to)
	m := move{Onto: c.onto.Name(), From: c.tip, To: to, Before: baseRecordOf(c.issue.Record), After: c.baseRecordAfter(to)}
	if to == c.tip {
		c.result.Outcome = UpToDate
		c.result.Sync.To = &to
		if m.After != m.Before { // the user has caught up by hand, or a parent has landed as it was
			steps.AddLines(func(context.Context) error { return c.issue.Amend(m.After.applyTo) })
		}
		return steps, nil
	}
	var says string
	c.result.Outcome, says, m.Reason = c.describe()
	c.result.LandedParent = c.destination.LandedParent
	return c.planMove(ctx, c.combiner, m, says)
}

// requireBase fails if the branch cannot be measured against its base. It runs no git if the series shows
// that they share history.
func (c *catchUp) requireBase(ctx context.Context) error {
	if c.destination.Unknown == nil && c.series.Start() != "" {
		return nil
	}
	return c.bases.Require(ctx, c.issue, c.tip, c.destination)
}

// landedOn is the name of the base that has the branch's work, or empty.
func (c *catchUp) landedOn(ctx context.Context) (string, error) {
	start := c.series.Start()
	if start == c.onto.Commit {
		return "", nil
	}
	for _, base := range []project.Base{c.destination.Base, c.destination.Diverged} {
		if base.Commit == "" || !c.mayHaveLanded(ctx, start, base.Commit) {
			continue
		}
		candidate := c.destination
		candidate.Base = base
		status, err := c.bases.Status(ctx, c.issue, c.tip, candidate)
		if err != nil || status == landed.Landed {
			return base.Name(), err
		}
	}
	return "", nil
}

// mayHaveLanded is a cheap test that rules most branches out, before the costly search for a copy of their
// work on the base.
func (c *catchUp) mayHaveLanded(ctx context.Context, start, base string) bool {
	if start == "" || c.bases.ForgeMerge(c.issue, c.tip) != "" {
		return true
	}
	whole := c.combiner
	whole.ForkPoint = ""
	theirs, err := c.baseSeries.Get([2]string{start, base}, func() (git.Series, error) { return whole.Series(ctx, start, base) })
	return err != nil || c.series.MayBeIn(theirs)
}

// newTip makes the commit that the branch moves to. A branch that has merged its base's latest commit
// stays as it is, since a rebase would only flatten it.
func (c *catchUp) newTip(ctx context.Context) (string, error) {
	switch {
	case len(c.series) == 0:
		return c.onto.Commit, nil
	case c.series.Start() == c.onto.Commit:
		return c.tip, nil
	case c.req.Merge || c.series.Start() == "":
		if current, err := c.combiner.IsAncestor(ctx, c.onto.Commit, c.tip); err != nil || current {
			return c.tip, err
		}
	}
	if c.req.Merge {
		return c.combiner.MergeInto(ctx, c.tip, c.onto.Commit, fmt.Sprintf("Merge '%s' into %s\n", c.onto.Name(), c.issue.Branch))
	}
	rebased, err := c.combiner.RebaseSeries(ctx, c.series, c.onto.Commit, c.tip)
	c.result.Dropped = rebased.Dropped
	return rebased.Tip, err
}

// baseRecordAfter is what to record of the base once the branch is at to. A branch whose history is not
// rewritten keeps its fork point, since it still has the commits up to there.
func (c *catchUp) baseRecordAfter(to string) baseRecord {
	after := baseRecord{Base: c.issue.Record.Base, BaseCommit: c.onto.Commit}
	// A parent may have been renamed, and a guess that the user has asked for is one no longer.
	if c.destination.LandedParent != "" || c.destination.Parent != nil || c.destination.Guessed {
		after.Base = c.destination.Named.Ref
	}
	keepsHistory := len(c.series) > 0 && (c.req.Merge || (to == c.tip && c.series.Start() == ""))
	if keepsHistory && c.destination.ForkPoint != "" {
		after.BaseCommit = c.destination.ForkPoint
		after.ParentLanded = c.onto.Commit
	}
	return after
}

// describe gives the line of the plan, and the message for the reflog. That of a rebase
// ends as git's does, since that is how package landed tells whose the commits are.
func (c *catchUp) describe() (outcome Outcome, says, reason string) {
	branch := c.issue.Branch
	base := c.onto.Name()
	switch {
	case len(c.series) == 0:
		return Moved, fmt.Sprintf("move '%s' to %s", branch, base), "iw sync: moving to " + c.onto.Commit
	case c.req.Merge:
		return Merged, fmt.Sprintf("merge %s into '%s'", base, branch), "iw sync: merging " + c.onto.Commit
	}
	return Rebased, fmt.Sprintf("rebase '%s' onto %s", branch, base), "iw sync (finish): " + git.Heads + branch + " onto " + c.onto.Commit
}

// explain adds the next commands to a failure.
func (c *catchUp) explain(err error) error {
	dir := c.issue.Dir
	base := c.onto.Name()
	forkPoint := c.combiner.ForkPoint
	if c.req.Merge {
		forkPoint = c.destination.ForkPoint
	}
	byHand := project.CatchUpByHand(c.issue, c.onto, forkPoint, !c.req.Merge) + "\n  iw sync --all"
	if edits, ok := errors.AsType[*git.EditConflict](err); ok {
		c.result.Sync.Conflicts = edits.Files
		return fault.New(CodeConflict, "Its uncommitted work conflicts with %s in %s. It was left as it is", base, ui.FirstFew(edits.Files)).
			WithHint("Commit that work in %s, or move it aside, then run: iw sync %s", run.Quote(dir), run.Quote(c.issue.Key))
	}
	if conflict, ok := errors.AsType[*git.Conflict](err); ok {
		c.result.Sync.Conflicts = conflict.Files
		return fault.New(CodeConflict, "'%s' conflicts with %s in %s. It was left as it is", c.issue.Branch, base, ui.FirstFew(conflict.Files)).
			WithHint("Commit or stash any edits, and resolve it in the worktree:\n%s%s", byHand, c.goneBaseHint())
	}
	if run.ExitCode(err) > 0 && fault.From(err).Hint == "" {
		return fault.New(fault.Failed, "Cannot bring '%s' up to date with %s. It was left as it is: %w", c.issue.Branch, base, err).
			WithHint("Fix what git reports, then run: iw sync %s", run.Quote(c.issue.Key))
	}
	return err
}

// goneBaseHint is for a branch that keeps the commits of a deleted base, of which iw cannot tell what became.
func (c *catchUp) goneBaseHint() string {
	record := c.issue.Record
	if record.Base == "" || record.BaseCommit == "" || record.Base == c.destination.Named.Ref || c.destination.ForkPoint != "" {
		return ""
	}
	return fmt.Sprintf("\nIts base %s is gone. If that work has landed, leave it out: git rebase --onto %s %.12s",
		git.ShortName(record.Base), run.Quote(c.onto.Name()), record.BaseCommit)
}
