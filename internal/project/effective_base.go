package project

import (
	"context"
	"strings"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/landed"
)

// Choices are what a checkout's EffectiveBase is chosen from. As a rule they cost no git.
type Choices struct {
	// Named is the base as Of gives it, and Upstream is its remote's copy, or none.
	Named, Upstream Base
	// Parent is the live issue whose branch Named is, or nil.
	Parent *Checkout
}

// EffectiveBase is what a branch is measured against, and where its own commits begin.
type EffectiveBase struct {
	// Base is Named, or Upstream if that is ahead.
	Base
	Choices
	// Diverged is the other of the two, if each has commits that the other lacks.
	Diverged Base
	// Cut is set if the branch stands on commits that Base has only in another form,
	// as after a squash or a rebase. It is the last of them.
	Cut string
	// LandedParent is the key of a parent that Destination has passed over.
	LandedParent string
}

// Choices takes no upstream for a parent: its worktree is the truth about it.
func (b *Bases) Choices(ctx context.Context, c *Checkout) (choices Choices, err error) {
	if choices.Named, err = b.Of(ctx, c); err != nil {
		return choices, err
	}
	branch, local := strings.CutPrefix(choices.Named.Ref, git.Heads)
	if !local {
		return choices, nil
	}
	if choices.Parent, err = b.Parent(ctx, c); err != nil || choices.Parent != nil {
		return choices, err
	}
	cfg, err := b.repo.Config(ctx)
	if remote := cfg.RemoteCopy(branch); remote.Remote != "" {
		b.mu.Lock()
		defer b.mu.Unlock()
		choices.Upstream, err = b.resolve(ctx, remote.Tracking())
	}
	return choices, err
}

// EffectiveBase is that of the checkout's branch at tip. Its Commit is empty if there is no base.
func (b *Bases) EffectiveBase(ctx context.Context, c *Checkout, tip string) (EffectiveBase, error) {
	return b.footings.Get([2]string{c.Admin, tip}, func() (EffectiveBase, error) {
		choices, err := b.Choices(ctx, c)
		f := EffectiveBase{Base: choices.Named, Choices: choices}
		if err != nil || f.Commit == "" || tip == "" {
			return f, err
		}
		if err := b.weighUpstream(ctx, &f, c, tip); err != nil {
			return f, err
		}
		f.Cut, err = b.findCut(ctx, f, c, tip)
		return f, err
	})
}

// weighUpstream takes, of a base and an upstream that have diverged, the one that the branch builds on.
func (b *Bases) weighUpstream(ctx context.Context, f *EffectiveBase, c *Checkout, tip string) error {
	if f.Upstream.Commit == "" {
		return nil
	}
	behind, err := b.holds(ctx, f.Upstream.Commit, f.Named.Commit)
	if err != nil || behind {
		if f.Upstream.Commit != f.Named.Commit {
			f.Base = f.Upstream
		}
		return err
	}
	if ahead, err := b.holds(ctx, f.Named.Commit, f.Upstream.Commit); err != nil || ahead {
		return err
	}
	f.Diverged = f.Upstream
	fork, err := git.MergeBase(ctx, b.repo.Root(), tip, f.Upstream.Commit)
	for _, needed := range []string{fork, c.Record.ParentLanded} {
		if b.surelyHolds(ctx, f.Upstream.Commit, needed) && !b.surelyHolds(ctx, f.Named.Commit, needed) {
			f.Base = f.Upstream
			f.Diverged = f.Named
		}
	}
	return err
}

// findCut disowns commits only if they were a parent's or a remote's, or have a copy
// on the base. Those that the user merely took off a local base may exist nowhere else.
func (b *Bases) findCut(ctx context.Context, f EffectiveBase, c *Checkout, tip string) (string, error) {
	if f.Parent != nil {
		return b.cutFromParent(ctx, c, tip, f.Base, f.Commit)
	}
	start := c.Record.BaseCommit
	if start == "" || b.surelyHolds(ctx, f.Commit, start) || !b.surelyHolds(ctx, tip, start) {
		return "", ctx.Err()
	}
	wasPushed := f.Ref == c.Record.Base && strings.HasPrefix(f.Ref, git.Remotes)
	if wasPushed || b.surelyHolds(ctx, f.Commit, c.Record.ParentLanded) {
		return start, nil
	}
	replaced, err := b.repo.History().Rewritten(ctx, start, f.Commit)
	if err == nil && !replaced {
		var status landed.Status
		status, err = b.status(ctx, landed.Branch{Tip: start}, f.Commit)
		replaced = status == landed.Landed
	}
	if !replaced {
		return "", err
	}
	return start, nil
}

// cutFromParent is the last commit that tip has from its parent, unless onto has that too.
func (b *Bases) cutFromParent(ctx context.Context, c *Checkout, tip string, parent Base, onto string) (string, error) {
	last, err := b.LastInherited(ctx, c, tip, parent)
	if err != nil || b.surelyHolds(ctx, onto, last) {
		return "", err
	}
	return last, nil
}

// LastInherited is the last commit that c's branch, at tip, has from its parent. That
// is the recorded one, unless the user has caught up by hand since.
func (b *Bases) LastInherited(ctx context.Context, c *Checkout, tip string, parent Base) (string, error) {
	recorded := c.Record.BaseCommit
	if recorded == parent.Commit {
		return recorded, nil
	}
	var found string
	exists, err := b.repo.HasRef(ctx, parent.Ref)
	if exists {
		found, err = b.repo.History().ForkPoint(ctx, parent.Ref, tip)
	}
	if err == nil && found == "" {
		found, err = git.MergeBase(ctx, b.repo.Root(), tip, parent.Commit)
	}
	if b.surelyHolds(ctx, tip, recorded) && !b.surelyHolds(ctx, found, recorded) {
		return recorded, err
	}
	return found, err
}

// holds reports whether commit is in the history of head.
func (b *Bases) holds(ctx context.Context, head, commit string) (bool, error) {
	if head == "" || commit == "" || head == commit {
		return commit != "" && head == commit, nil
	}
	return b.ancestry.Get([2]string{head, commit}, func() (bool, error) {
		return git.IsAncestor(ctx, b.repo.Root(), commit, head)
	})
}

// surelyHolds is holds for a recorded commit, which git may have collected since.
func (b *Bases) surelyHolds(ctx context.Context, head, commit string) bool {
	held, _ := b.holds(ctx, head, commit)
	return held
}

// Status is what has become, on f's base, of the checkout's own commits up to tip.
func (b *Bases) Status(ctx context.Context, c *Checkout, tip string, f EffectiveBase) (landed.Status, error) {
	if b.forgeMergedInto(ctx, c, tip, f.Commit) && tip != c.Record.BaseCommit {
		return landed.Landed, nil
	}
	branch := c.BranchAt(tip)
	branch.Cut = f.Cut
	return b.status(ctx, branch, f.Commit)
}

type landingQuestion struct {
	branch landed.Branch
	base   string
}

func (b *Bases) status(ctx context.Context, branch landed.Branch, base string) (landed.Status, error) {
	return b.statuses.Get(landingQuestion{branch, base}, func() (landed.Status, error) {
		if b.Offline {
			return landed.OfOffline(ctx, b.repo.Root(), branch, base)
		}
		return landed.Of(ctx, b.repo.Root(), branch, base)
	})
}
