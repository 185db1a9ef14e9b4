package merge

import (
	"context"
	"slices"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
)

// HandOver describes a branch that has landed and is about to be deleted. The issues that are stacked on
// it get its base as theirs. Their branches stay as they are until iw sync.
type HandOver struct {
	Parent *project.Checkout
	// Tip is the parent's last commit.
	Tip string
	// Onto gives the base. By the time that the plan runs, its commit is one that holds the parent's work, or empty.
	Onto func() project.Base
}

// PlanHandOver has a step for each child.
func PlanHandOver(ctx context.Context, p *project.Project, caller *op.Caller, h HandOver) (plan.Plan, error) {
	all, err := p.Checkouts(ctx)
	bases := p.Bases()
	var steps plan.Plan
	for _, child := range slices.DeleteFunc(all, func(c *project.Checkout) bool { return !h.isChild(ctx, bases, c) }) {
		move := func(ctx context.Context) error { return h.move(ctx, p, caller, child) }
		steps.Add(unlocked(move), "make %s the base of %s, which is stacked on it", h.Onto().Name(), child.Key)
	}
	return steps, err
}

func (h HandOver) parentRef() string { return git.Heads + h.Parent.Branch }

func (h HandOver) isChild(ctx context.Context, bases *project.Bases, c *project.Checkout) bool {
	base, _ := bases.Recorded(ctx, c) // it then gives the name as it was recorded
	return base == h.parentRef() && c.Branch != "" && c.Branch != h.Parent.Branch
}

func (h HandOver) move(ctx context.Context, p *project.Project, caller *op.Caller, seen *project.Checkout) error {
	lock, err := p.LockKey(ctx, seen.Key)
	if err != nil {
		return err
	}
	defer lock.Release()
	worktree, present := p.Repo.WorktreeAt(ctx, seen.Admin)
	child := p.CheckoutOf(seen.Key, worktree)
	bases := p.Bases()
	if !present || !h.isChild(ctx, bases, child) {
		return nil
	}
	if now, err := p.Repo.Tip(ctx, h.parentRef()); err != nil || (now != "" && now != h.Tip) {
		return err // the parent has more to land, and stays
	}
	tip, err := p.Repo.Tip(ctx, git.Heads+child.Branch)
	if err != nil || tip == "" {
		return err
	}
	inherited, kept, err := bases.CoveredByParent(ctx, child, tip, h.Parent, h.Tip)
	if err != nil {
		return err
	}
	onto := h.Onto()
	err = child.Amend(func(record *project.Record) {
		record.Base = onto.Ref
		record.BaseCommit = inherited
		record.ParentLanded = onto.Commit
	})
	if err == nil {
		caller.Emit(HandedOver{Key: child.Key, Parent: h.Parent.Key, Base: onto.Name()})
		warnOfKept(caller, child, project.EffectiveBase{Base: onto, Kept: kept})
	}
	return err
}

func warnOfKept(caller *op.Caller, issue *project.Checkout, base project.EffectiveBase) {
	if note := base.KeptNote(); note != "" {
		caller.Warn("%s: %s", issue.Key, note)
	}
}
