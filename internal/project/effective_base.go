package project

import (
	"context"
	"fmt"
	"strings"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/landed"
	"github.com/iterative-works/iw/internal/ui"
)

// Choices are the candidates for a checkout's EffectiveBase. As a rule, finding them runs no git.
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
	// ForkPoint is set if the branch stands on commits that Base is shown to have in another
	// form, as after a squash or a rebase. It is the last of them.
	ForkPoint string
	// Kept are the commits that the branch got from its base, and of which Base has
	// no version. They count as the branch's own.
	Kept []string
	// Guessed is set if nothing shows that the branch belongs on Base: it is merely the usual one.
	Guessed bool
	// Unknown is why nothing may be measured against Base, or nil. See also Bases.Require.
	Unknown error
	// LandedParent is the key of a parent that Destination has passed over.
	LandedParent string
}

// KeptNote tells the user of the Kept commits. It is empty if there are none.
func (e EffectiveBase) KeptNote() string {
	if len(e.Kept) == 0 {
		return ""
	}
	return fmt.Sprintf("it keeps %s from its base that %s does not have (%s)", ui.Count(len(e.Kept), "commit"), e.Name(), ui.FirstFew(e.Kept))
}

// Choices finds the candidates for the checkout's base. A parent issue gets no Upstream, because its local
// branch counts, whatever the remote has.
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
	return b.effective.Get([2]string{c.Admin, tip}, func() (EffectiveBase, error) {
		choices, err := b.Choices(ctx, c)
		e := EffectiveBase{Base: choices.Named, Choices: choices}
		if err != nil || e.Commit == "" || tip == "" {
			return e, err
		}
		if err := b.weighUpstream(ctx, &e, c, tip); err != nil {
			return e, err
		}
		if e.Parent != nil {
			verdict, err := b.judgeInherited(ctx, c, tip, e.Parent, e.Commit, e.Commit)
			e.ForkPoint, e.Kept = verdict.ForkPoint, verdict.Kept
			return e, err
		}
		verdict, err := b.judgeStart(ctx, c, tip, e.Base)
		if err != nil {
			return e, err
		}
		e.ForkPoint, e.Kept = verdict.ForkPoint, verdict.Kept
		err = b.weighFallback(ctx, &e, c)
		return e, err
	})
}

// weighUpstream chooses between the local base and its upstream. It takes whichever is ahead or, if they
// have diverged, the one that the branch builds on.
func (b *Bases) weighUpstream(ctx context.Context, e *EffectiveBase, c *Checkout, tip string) error {
	if e.Upstream.Commit == "" {
		return b.noteGoneUpstream(ctx, e)
	}
	behind, err := b.holds(ctx, e.Upstream.Commit, e.Named.Commit)
	if err != nil || behind {
		if e.Upstream.Commit != e.Named.Commit {
			e.Base = e.Upstream
		}
		return err
	}
	if ahead, err := b.holds(ctx, e.Named.Commit, e.Upstream.Commit); err != nil || ahead {
		return err
	}
	e.Diverged = e.Upstream
	fork, err := git.MergeBase(ctx, b.repo.Root(), tip, e.Upstream.Commit)
	if fork == "" && b.repo.History().IsShallow() {
		e.Unknown = b.outOfReach(c, e.Upstream)
	}
	for _, needed := range []string{fork, c.Record.ParentLanded} {
		if b.surelyHolds(ctx, e.Upstream.Commit, needed) && !b.surelyHolds(ctx, e.Named.Commit, needed) {
			e.Base = e.Upstream
			e.Diverged = e.Named
		}
	}
	return err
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

// surelyHolds is holds for a commit from iw's records. It gives false on an error, since git gc may have
// deleted the commit.
func (b *Bases) surelyHolds(ctx context.Context, head, commit string) bool {
	held, _ := b.holds(ctx, head, commit)
	return held
}

// Status is what has become, on that base, of the checkout's own commits up to tip.
func (b *Bases) Status(ctx context.Context, c *Checkout, tip string, e EffectiveBase) (landed.Status, error) {
	if b.forgeMergedInto(ctx, c, tip, e.Commit) && tip != c.Record.BaseCommit {
		return landed.Landed, nil
	}
	branch := c.BranchAt(tip)
	branch.ForkPoint = e.ForkPoint
	if len(e.Kept) > 0 {
		branch.Start = "" // its own commits begin before the one at which it was made
	}
	return b.status(ctx, branch, e.Commit)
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
