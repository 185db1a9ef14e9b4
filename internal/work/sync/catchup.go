package sync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/landed"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
)

// catchUp is the making of one branch's new tip.
type catchUp struct {
	*job
	// onto is the destination, where this session has put it.
	onto     project.Base
	combiner git.Combiner
	series   git.Series
	// deltas are those from the old tip to the new one, if they are known.
	deltas []git.Delta
}

func (j *job) sync(ctx context.Context) error {
	release, err := j.hold(ctx)
	defer release()
	if err != nil || j.report.Skipped != "" {
		return err
	}
	lasting, err := j.bases.Lasting(ctx)
	switch {
	case err != nil:
		return err
	case slices.Contains(lasting, j.checkout.Branch):
		j.report.Skipped = "in use: other issues start from its branch"
		return nil
	case j.destination.Commit == "":
		return fault.New(project.CodeBadBase, "It has no base to catch up with").WithHint("Set worktree.base")
	}
	c := &catchUp{job: j, onto: j.destination.Base}
	if c.combiner, err = j.committingHere(ctx); err != nil {
		return err
	}
	c.combiner.Cut = j.destination.Cut
	if j.parent != nil && j.parent.newTip != "" {
		c.combiner.Cut = cmp.Or(j.destination.Cut, c.onto.Commit)
		c.onto.Commit = j.parent.newTip
	}
	return c.run(ctx)
}

func (c *catchUp) run(ctx context.Context) error {
	c.report.Sync = &project.SyncReport{Base: c.onto.Name(), From: c.tip}
	to, err := c.newCommits(ctx)
	if err != nil || c.report.Skipped != "" {
		return c.explain(err)
	}
	m := move{From: c.tip, To: to, Before: standingOf(c.checkout.Record), After: c.standingAfter(to)}
	if to == c.tip {
		c.report.Sync.To = &to
		c.say("up to date with %s", c.onto.Name())
		return c.keepRecordTrue(m)
	}
	verb, past, reason := c.words()
	m.Reason = reason
	c.say("%s", past)
	if parent := c.destination.LandedParent; parent != "" {
		c.say("%s has landed, so that is its base now", parent)
	}
	return c.explain(c.move(ctx, m, c.deltas, verb))
}

// newCommits gives the new tip, or sets Skipped for a branch that has landed.
func (c *catchUp) newCommits(ctx context.Context) (to string, err error) {
	if c.series, err = c.combiner.Series(ctx, c.onto.Commit, c.tip); err != nil {
		return "", err
	}
	start := c.series.Start()
	if start == c.onto.Commit {
		return c.tip, nil
	}
	if hasLanded, err := c.hasLanded(ctx, start); err != nil || hasLanded {
		return "", err
	}
	if start != "" && !c.opts.Merge && c.combiner.CanTransplant() {
		to, err := c.transplant(ctx, start)
		if _, conflict := errors.AsType[*git.Conflict](err); !conflict && !errors.Is(err, git.ErrRedundant) {
			return to, err
		}
	}
	if len(c.series) == 0 {
		return c.onto.Commit, nil
	}
	return c.combine(ctx)
}

func (c *catchUp) transplant(ctx context.Context, start string) (string, error) {
	theirs, err := c.baseDeltas.Get([2]string{start, c.onto.Commit}, func() ([]git.Delta, error) {
		return c.combiner.Deltas(ctx, start, c.onto.Commit)
	})
	if err != nil {
		return "", err
	}
	if !git.Overlap(c.series.Deltas(), theirs) {
		c.deltas = theirs
	}
	// A worktree with settings of its own may have another name and address.
	var whose string
	if cfg, _ := c.project.Repo.Config(ctx); cfg.VariesByWorktree() {
		whose = c.checkout.Admin
	}
	committer, err := c.committers.Get(whose, func() (string, error) { return c.combiner.Committer(ctx) })
	if err != nil {
		return "", err
	}
	return c.combiner.Transplant(ctx, git.Transplant{Series: c.series, Onto: c.onto.Commit, Theirs: theirs, Committer: committer})
}

func (c *catchUp) hasLanded(ctx context.Context, start string) (bool, error) {
	for _, base := range []project.Base{c.destination.Base, c.destination.Diverged} {
		if base.Commit == "" || !c.mayHaveLanded(ctx, start, base.Commit) {
			continue
		}
		status, err := c.bases.Status(ctx, c.checkout, c.tip, project.EffectiveBase{Base: base, Cut: c.destination.Cut})
		if err != nil {
			return false, err
		}
		if status == landed.Landed {
			c.report.Skipped = "landed: its work is on " + base.Name()
			c.report.Sync = nil
			return true, nil
		}
	}
	return false, nil
}

// mayHaveLanded spares most branches the search for a copy of their work.
func (c *catchUp) mayHaveLanded(ctx context.Context, start, base string) bool {
	if start == "" || c.bases.ForgeMerge(c.checkout, c.tip) != "" {
		return true
	}
	theirs, err := c.baseSeries.Get([2]string{start, base}, func() (git.Series, error) { return c.combinerHere().Series(ctx, start, base) })
	return err != nil || c.series.MayBeIn(theirs)
}

// combine leaves alone a branch that has merged its base: a rebase would only flatten it.
func (c *catchUp) combine(ctx context.Context) (string, error) {
	if c.opts.Merge || c.series.Start() == "" {
		if current, err := git.IsAncestor(ctx, c.checkout.Dir, c.onto.Commit, c.tip); err != nil || current {
			return c.tip, err
		}
	}
	if c.opts.Merge {
		return c.combiner.MergeInto(ctx, c.tip, c.onto.Commit, fmt.Sprintf("Merge '%s' into %s\n", c.onto.Name(), c.checkout.Branch))
	}
	return c.combiner.Rebase(ctx, c.onto.Commit, c.tip)
}

// standingAfter keeps the cut of a branch that is merged into, since it keeps those commits.
func (c *catchUp) standingAfter(to string) standing {
	after := standing{Base: c.checkout.Record.Base, BaseCommit: c.onto.Commit}
	// A parent may have been renamed.
	if c.destination.LandedParent != "" || c.destination.Parent != nil {
		after.Base = c.destination.Named.Ref
	}
	keepsHistory := len(c.series) > 0 && (c.opts.Merge || to == c.tip && c.series.Start() == "")
	if keepsHistory && c.destination.Cut != "" {
		after.BaseCommit = c.destination.Cut
		after.ParentLanded = c.onto.Commit
	}
	return after
}

// keepRecordTrue notes that the user has caught up by hand, or that a parent has landed as it was.
func (c *catchUp) keepRecordTrue(m move) error {
	if c.opts.DryRun || m.After == m.Before {
		return nil
	}
	return c.checkout.Amend(m.After.applyTo)
}

// words are for the plan, for the outcome and for the reflog. That of a rebase ends as
// git's does, since that is how package landed tells whose the commits are.
func (c *catchUp) words() (verb, past, reason string) {
	branch := c.checkout.Branch
	base := c.onto.Name()
	switch {
	case len(c.series) == 0:
		return fmt.Sprintf("move '%s' to %s", branch, base), "moved to " + base, "iw sync: moving to " + c.onto.Commit
	case c.opts.Merge:
		return fmt.Sprintf("merge %s into '%s'", base, branch), "merged " + base, "iw sync: merging " + c.onto.Commit
	}
	return fmt.Sprintf("rebase '%s' onto %s", branch, base), "rebased onto " + base, "iw sync (finish): " + git.Heads + branch + " onto " + c.onto.Commit
}

// explain adds the next commands to a failure.
func (c *catchUp) explain(err error) error {
	dir := c.checkout.Dir
	base := c.onto.Name()
	cut := c.combiner.Cut
	if c.opts.Merge {
		cut = c.destination.Cut
	}
	byHand := project.CatchUpByHand(c.checkout, c.onto, cut, !c.opts.Merge) + "\n  iw sync --all"
	if edits, ok := errors.AsType[*git.EditConflict](err); ok {
		c.report.Sync.Conflicts = edits.Files
		return fault.New(codeSyncConflict, "Its uncommitted work conflicts with %s in %s. It was left as it is", base, ui.FirstFew(edits.Files)).
			WithHint("Commit that work in %s, or move it aside, then run: iw sync %s", run.Quote(dir), run.Quote(c.checkout.Key))
	}
	if conflict, ok := errors.AsType[*git.Conflict](err); ok {
		c.report.Sync.Conflicts = conflict.Files
		return fault.New(codeSyncConflict, "'%s' conflicts with %s in %s. It was left as it is", c.checkout.Branch, base, ui.FirstFew(conflict.Files)).
			WithHint("Commit or stash any edits, and resolve it in the worktree:\n%s%s", byHand, c.goneBaseHint())
	}
	if errors.Is(err, git.ErrNoMergeTree) {
		return fault.New("git_too_old", "Git before 2.38 cannot merge outside a checkout. '%s' was left as it is", c.checkout.Branch).
			WithHint("Catch up in the worktree:\n%s", byHand)
	}
	if run.ExitCode(err) > 0 && fault.From(err).Hint == "" {
		return fault.New(fault.Failed, "Cannot bring '%s' up to date with %s. It was left as it is: %w", c.checkout.Branch, base, err).
			WithHint("Fix what git reports, then run: iw sync %s", run.Quote(c.checkout.Key))
	}
	return err
}

// goneBaseHint is for a branch that keeps the commits of a deleted base, of which iw cannot tell what became.
func (c *catchUp) goneBaseHint() string {
	record := c.checkout.Record
	if record.Base == "" || record.BaseCommit == "" || record.Base == c.destination.Named.Ref || c.destination.Cut != "" {
		return ""
	}
	return fmt.Sprintf("\nIts base %s is gone. If that work has landed, leave it out: git rebase --onto %s %.12s",
		git.ShortName(record.Base), run.Quote(c.onto.Name()), record.BaseCommit)
}
