package git

import (
	"context"
	"os"
)

// Advance is a branch on its way to a later commit.
type Advance struct {
	Branch string
	// From is where the branch must be now. It is empty for one that is to be made.
	From, To string
	// Reason goes into the reflog.
	Reason string
	// Checkout is the folder that has the branch checked out, or empty.
	Checkout string
}

// Advance moves a branch. If the branch is checked out, its files move too, as a WorktreeUpdate, and then the
// post-merge hook runs until it ends or ctx does. Otherwise only the ref moves, and git inherits lock.
func (r *Repo) Advance(ctx context.Context, a Advance, lock *os.File) error {
	if a.Checkout == "" {
		return r.advanceRef(ctx, a, lock)
	}
	update, err := r.planAdvance(ctx, a)
	if err != nil {
		return err
	}
	defer update.Close()
	if err := update.Apply(ctx); err != nil {
		return err
	}
	r.Hooks().postMerge(ctx, a.Checkout)
	return nil
}

// CheckAdvance fails if the files of the branch's checkout are in the way of Advance. It changes nothing.
func (r *Repo) CheckAdvance(ctx context.Context, a Advance) error {
	if a.Checkout == "" {
		return nil
	}
	update, err := r.planAdvance(ctx, a)
	if err == nil {
		update.Close()
	}
	return err
}

func (r *Repo) planAdvance(ctx context.Context, a Advance) (*WorktreeUpdate, error) {
	w := At(a.Checkout)
	w.Branch = a.Branch
	if a.Checkout == r.Main {
		w.Admin = r.mainAdmin()
	}
	combiner, err := r.Combiner(ctx, w)
	if err != nil {
		return nil, err
	}
	return combiner.PlanUpdate(ctx, UpdateRequest{Worktree: w, From: a.From, To: a.To, Reason: a.Reason})
}

// RecoverAdvance is RecoverUpdate for whichever worktree has the branch.
func (r *Repo) RecoverAdvance(ctx context.Context, branch string) error {
	all, err := r.WorktreesWithMain(ctx)
	for _, w := range all {
		if w.Branch != branch || w.Missing || !w.HasUnfinishedUpdate() {
			continue
		}
		journal, _, _ := w.savedNow().journal().Read()
		if err := r.RecoverUpdate(ctx, w); err != nil {
			return err
		}
		if head, _ := w.Head(ctx); head == journal.To {
			r.Hooks().postMerge(ctx, w.Dir)
		}
	}
	return err
}

func (r *Repo) advanceRef(ctx context.Context, a Advance, lock *os.File) error {
	if r.headBranch(ctx, r.Common) == a.Branch {
		if err := r.CheckMainKnown(); err != nil {
			return err
		}
	}
	return Editor{Lock: lock}.finish(ctx, r.Command("update-ref", "-m", a.Reason, Heads+a.Branch, a.To, a.From))
}
