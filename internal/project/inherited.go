package project

import (
	"context"
	"slices"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/landed"
)

// judgeStart finds out whether the base still has the commit at which c's branch was made, perhaps rebased
// or squashed. It is for a base that is not another issue's branch.
func (b *Bases) judgeStart(ctx context.Context, c *Checkout, tip string, base Base) (landed.Verdict, error) {
	start := c.Record.BaseCommit
	if start == "" || b.surelyHolds(ctx, base.Commit, start) || !b.surelyHolds(ctx, tip, start) {
		return landed.Verdict{}, ctx.Err()
	}
	if b.surelyHolds(ctx, base.Commit, c.Record.ParentLanded) {
		return landed.Verdict{ForkPoint: start}, nil
	}
	inherited := landed.Inheritance{Last: start, Base: base.Commit, Offline: b.Offline}
	if c.Record.Base != "" {
		inherited.Refs = []string{c.Record.Base}
	}
	return inherited.Judge(ctx, b.repo.Root())
}

// judgeInherited finds out whether the commit onto has the work that c's branch got from its parent,
// perhaps rebased or squashed. onto is the parent's tip, or a commit on which the parent has landed.
func (b *Bases) judgeInherited(ctx context.Context, c *Checkout, tip string, parent *Checkout, parentTip, onto string) (landed.Verdict, error) {
	last, err := b.lastInherited(ctx, c, tip, Base{Ref: git.Heads + parent.Branch, Commit: parentTip})
	if err != nil || last == "" || b.surelyHolds(ctx, onto, last) {
		return landed.Verdict{}, err
	}
	if b.surelyHolds(ctx, parentTip, last) {
		return landed.Verdict{ForkPoint: last}, nil
	}
	inherited := landed.Inheritance{Last: last, Base: onto, Offline: b.Offline}
	if parentTip != onto {
		inherited.Proven = []string{parentTip}
	}
	// Some of the commits may have been made further down the stack.
	for ancestor := parent; ancestor != nil && !slices.Contains(inherited.Refs, git.Heads+ancestor.Branch); {
		inherited.Refs = slices.Insert(inherited.Refs, 0, git.Heads+ancestor.Branch)
		if record := ancestor.Record; b.surelyHolds(ctx, parentTip, record.ParentLanded) && b.surelyHolds(ctx, last, record.BaseCommit) {
			inherited.Proven = append(inherited.Proven, record.BaseCommit)
		}
		if ancestor, err = b.Parent(ctx, ancestor); err != nil {
			return landed.Verdict{}, err
		}
	}
	return inherited.Judge(ctx, b.repo.Root())
}

// CoveredByParent is the last commit of c's branch, at tip, that the parent has at parentTip, as it is or in
// another form. Kept is as in EffectiveBase.
func (b *Bases) CoveredByParent(ctx context.Context, c *Checkout, tip string, parent *Checkout, parentTip string) (last string, kept []string, err error) {
	verdict, err := b.judgeInherited(ctx, c, tip, parent, parentTip, parentTip)
	if err != nil || verdict.ForkPoint != "" {
		return verdict.ForkPoint, verdict.Kept, err
	}
	last, err = git.MergeBase(ctx, b.repo.Root(), tip, parentTip)
	return last, verdict.Kept, err
}

// lastInherited is the last commit of c's branch, at tip, that its parent has ever held. That
// is the recorded one, unless the user has caught up by hand since.
func (b *Bases) lastInherited(ctx context.Context, c *Checkout, tip string, parent Base) (string, error) {
	recorded := c.Record.BaseCommit
	if recorded == parent.Commit {
		return recorded, nil
	}
	var found string
	exists, err := b.repo.HasRef(ctx, parent.Ref)
	if exists {
		found, err = b.repo.History().LastEverHeld(ctx, parent.Ref, tip)
	}
	if err == nil && found == "" {
		found, err = git.MergeBase(ctx, b.repo.Root(), tip, parent.Commit)
	}
	if b.surelyHolds(ctx, tip, recorded) && !b.surelyHolds(ctx, found, recorded) {
		return recorded, err
	}
	return found, err
}
