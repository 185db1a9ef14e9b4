package sync

import (
	"context"
	"maps"
	"slices"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
)

// move plans a move that says describes, and runs that plan unless this is a dry run. Deltas may be nil.
func (j *job) move(ctx context.Context, m move, deltas []git.Delta, says string) error {
	c := j.checkout
	shift, err := j.combinerHere().PlanShift(ctx, git.ShiftRequest{Worktree: c.Worktree, From: m.From, To: m.To, Deltas: deltas})
	if err != nil {
		return err
	}
	defer shift.Close()
	steps := j.project.PlanRepair(c)
	steps.Append(j.planMove(c, m, shift, says))
	if j.opts.DryRun {
		j.report.Plan = steps.Lines()
		j.newTip = m.To
		return nil
	}
	if err := steps.Run(ctx); err != nil {
		return fault.New(fault.Failed, "Cannot move '%s': %w", c.Branch, err).
			WithHint("Nothing is lost. Fix the cause, then run the same command again")
	}
	j.report.Sync.To = &m.To
	j.newTip = m.To
	return nil
}

// planMove moves the files before the branch. Were it the other way round, a commit
// after a kill would take the base's changes back.
func (s *session) planMove(c *project.Checkout, m move, shift *git.Shift, says string) plan.Plan {
	m.Shift = *shift
	var steps plan.Plan
	steps.AddLines(func(ctx context.Context) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.journal.begin(c.Branch, &m); err != nil {
			return err
		}
		editor := s.editor(c)
		if err := editor.Apply(ctx, shift); err != nil {
			return err
		}
		lastGood, _ := s.journal.lastGood(c.Branch, m)
		if err := editor.MoveBranch(ctx, git.BranchMove{From: m.From, To: m.To, Reason: m.Reason, Pin: pinOf(c.Branch), Pinned: lastGood}); err != nil {
			return err
		}
		return s.record(context.WithoutCancel(ctx), c, m)
	}, says)
	return steps
}

func (s *session) editor(c *project.Checkout) git.Editor {
	return git.Editor{Worktree: c.Worktree, Lock: s.lock.File()}
}

// record is what follows the move of the branch.
func (s *session) record(ctx context.Context, c *project.Checkout, m move) error {
	superseded, err := s.superseded(ctx, c.Branch, m)
	if err != nil {
		return err
	}
	err = c.Amend(func(record *project.Record) {
		m.After.applyTo(record)
		if superseded != "" {
			record.Superseded = superseded
		}
	})
	if err != nil {
		return err
	}
	return s.journal.complete(c.Branch, m)
}

// superseded is the branch's commit on the remote, if the tip that was replaced held it.
func (s *session) superseded(ctx context.Context, branch string, m move) (string, error) {
	repo := s.project.Repo
	cfg, err := repo.Config(ctx)
	ref := cfg.PushedRef(branch)
	if err != nil || ref == "" {
		return "", err
	}
	pushed, err := repo.TipReader()(ctx, ref)
	if err != nil || pushed == "" || pushed == m.From {
		return pushed, err
	}
	if held, err := git.IsAncestor(ctx, repo.Root(), pushed, m.From); !held {
		return "", err
	}
	return pushed, nil
}

// recover deals with the moves that a killed or failed run has left pending. One
// that cannot be finished stays pending, since it may know of edits that no file has.
func (s *session) recover(ctx context.Context) error {
	if len(s.journal.now.Pending) == 0 {
		return nil
	}
	all, err := s.project.Checkouts(ctx)
	if err != nil {
		return err
	}
	for _, branch := range slices.Sorted(maps.Keys(s.journal.now.Pending)) {
		n := slices.IndexFunc(all, func(c *project.Checkout) bool { return c.Branch == branch && !c.Missing })
		switch {
		case s.opts.DryRun:
			s.caller.Console.Say("First iw would finish moving '%s', which an earlier sync began", branch)
		case n < 0:
			err = s.journal.abandon(branch)
		default:
			pending := s.journal.now.Pending[branch]
			s.finishedUndo = s.finishedUndo || pending.Undoes
			err = s.resume(ctx, all[n], pending)
		}
		if err != nil {
			s.caller.Warn("Cannot finish moving '%s', which an earlier sync began (%s)", branch, ui.FirstLine(err))
			s.unfinished = append(s.unfinished, branch)
		}
	}
	return ctx.Err()
}

// resume finishes a move of which anything shows, and forgets any other.
func (s *session) resume(ctx context.Context, c *project.Checkout, m move) error {
	lock, err := s.project.LockKey(ctx, c.Key)
	if err != nil {
		return err
	}
	defer lock.Release()
	repo := s.project.Repo
	tip, err := repo.Tip(ctx, git.Heads+c.Branch)
	if err != nil {
		return err
	}
	if tip != m.From {
		// The user may have committed since, on top of either tip.
		if moved, _ := git.IsAncestor(ctx, repo.Root(), m.To, tip); moved {
			return s.record(ctx, c, m)
		}
		return s.journal.abandon(c.Branch)
	}
	if c.Operation() != "" || c.IndexLock() != "" {
		return nil // the issue is skipped, with that reason
	}
	if err := s.editor(c).Mend(ctx, m.Shift); err != nil {
		return err
	}
	combiner := s.combiner
	combiner.Dir = c.Dir
	shift, err := combiner.PlanShift(ctx, git.ShiftRequest{Worktree: c.Worktree, From: m.From, To: m.To, Killed: m.Shift})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		// Git has collected the new commits, or the user has edited since. A new
		// sync takes the files that have moved for edits, which the base then has too.
		return s.journal.abandon(c.Branch)
	}
	defer shift.Close()
	if !shift.MergesEdits() {
		return s.journal.abandon(c.Branch)
	}
	s.caller.Console.Note("Finishing the move of '%s', which an earlier sync began", c.Branch)
	return s.planMove(c, m, shift, "finish moving '"+c.Branch+"'").Run(ctx)
}

// forgetRemoved lets go of the former tips of branches that have been deleted.
func (s *session) forgetRemoved(ctx context.Context) error {
	tipOf := s.project.Repo.TipReader()
	for _, branch := range slices.Sorted(maps.Keys(s.journal.now.Done)) {
		if tip, err := tipOf(ctx, git.Heads+branch); err != nil || tip != "" {
			continue
		}
		if err := s.project.Repo.DeleteRef(ctx, pinOf(branch)); err != nil {
			return err
		}
		if err := s.journal.forget(branch); err != nil {
			return err
		}
	}
	return nil
}
