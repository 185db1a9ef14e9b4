package project

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/landed"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/trash"
)

// Recorded is the full name of c's recorded base, as it is called now: git does not tell iw
// when a parent's branch is renamed. While the recorded name exists it runs no git.
func (b *Bases) Recorded(ctx context.Context, c *Checkout) (string, error) {
	recorded := c.Record.Base
	if !strings.HasPrefix(recorded, git.Heads) || c.Record.BaseCommit == "" {
		return recorded, nil
	}
	return b.renames.Get([2]string{recorded, c.Record.BaseCommit}, func() (string, error) {
		if exists, err := b.repo.HasRef(ctx, recorded); exists || err != nil {
			return recorded, err
		}
		renamed, err := b.renamedFrom(ctx, recorded)
		if err != nil || renamed == "" {
			return recorded, err
		}
		// The name may have been another branch's since.
		if held, err := b.repo.History().EverHeld(ctx, renamed, c.Record.BaseCommit); !held {
			return recorded, err
		}
		return git.Heads + renamed, nil
	})
}

// renamedFrom is the issue's branch that once had the name ref, or empty.
func (b *Bases) renamedFrom(ctx context.Context, ref string) (string, error) {
	all, err := b.checkouts(ctx)
	var branches []string
	for _, c := range all {
		if c.Branch != "" {
			branches = append(branches, c.Branch)
		}
	}
	if len(branches) == 0 {
		return "", err
	}
	return b.repo.History().RenamedFrom(ctx, ref, branches)
}

// Parent is the live issue that c is stacked on, or nil. As a rule it runs no git.
func (b *Bases) Parent(ctx context.Context, c *Checkout) (*Checkout, error) {
	recorded, err := b.Recorded(ctx, c)
	if err != nil {
		return nil, err
	}
	branch, err := b.issueBranch(ctx, recorded)
	if branch == "" || branch == c.Branch {
		return nil, err
	}
	all, err := b.checkouts(ctx)
	for _, other := range all {
		if other.Branch == branch && !other.IsMain {
			return other, nil
		}
	}
	return nil, err
}

// issueBranch is the name of ref if that can be an issue's branch: a local one that is not Lasting.
func (b *Bases) issueBranch(ctx context.Context, ref string) (string, error) {
	branch, local := strings.CutPrefix(ref, git.Heads)
	if !local {
		return "", nil
	}
	lasting, err := b.Lasting(ctx)
	if err != nil || slices.Contains(lasting, branch) {
		return "", err
	}
	return branch, nil
}

func (b *Bases) checkouts(ctx context.Context) (all []*Checkout, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.all == nil {
		b.all, err = b.project.Checkouts(ctx)
	}
	return b.all, err
}

// Destination is the base on which the branch should land. That is its own EffectiveBase, unless it is
// stacked on a parent that has landed. Then it is the base on which the parent landed.
func (b *Bases) Destination(ctx context.Context, c *Checkout, tip string) (EffectiveBase, error) {
	return b.destination(ctx, c, tip, nil)
}

// destination walks up the stack. descendants are the branches visited so far, so that a cycle of bases
// ends the walk.
func (b *Bases) destination(ctx context.Context, c *Checkout, tip string, descendants []string) (EffectiveBase, error) {
	effective, err := b.EffectiveBase(ctx, c, tip)
	if err != nil || tip == "" {
		return effective, err
	}
	parent, parentTip, err := b.parentLiveOrRemoved(ctx, c, effective)
	if err != nil || parent == nil || slices.Contains(descendants, parent.Branch) {
		return effective, err
	}
	onto, hasLanded, err := b.landing(ctx, parent, parentTip, append(slices.Clone(descendants), c.Branch))
	if err != nil || !hasLanded || onto.Ref == git.Heads+c.Branch {
		return effective, err
	}
	onto.LandedParent = parent.Key
	onto.Guessed = false
	verdict, err := b.judgeInherited(ctx, c, tip, parent, parentTip, onto.Commit)
	onto.ForkPoint, onto.Kept = verdict.ForkPoint, verdict.Kept
	return onto, err
}

// parentLiveOrRemoved also looks in the trash, which knows a removed parent's base and last commit.
func (b *Bases) parentLiveOrRemoved(ctx context.Context, c *Checkout, effective EffectiveBase) (parent *Checkout, tip string, err error) {
	if effective.Parent != nil {
		return effective.Parent, effective.Commit, nil
	}
	branch, err := b.issueBranch(ctx, c.Record.Base)
	if branch == "" {
		return nil, "", err
	}
	entries, _ := trash.Of(b.repo).List() // it gives those that it can read
	var latest trash.Entry
	for _, entry := range entries {
		if entry.Branch == branch && entry.RemovedAt.After(latest.RemovedAt) {
			latest = entry
		}
	}
	if latest.Tip == "" {
		return nil, "", nil
	}
	if tip, err = b.repo.Tip(ctx, c.Record.Base); err == nil && tip == "" {
		tip, err = b.repo.Tip(ctx, latest.Tip) // git may have collected it
	}
	if tip == "" {
		return nil, "", err
	}
	return b.project.CheckoutOf(latest.Key, latest.Worktree()), tip, err
}

// landing is where the work of a parent is to be found, if it has landed.
func (b *Bases) landing(ctx context.Context, parent *Checkout, tip string, descendants []string) (onto EffectiveBase, hasLanded bool, err error) {
	own, err := b.EffectiveBase(ctx, parent, tip)
	if err != nil || own.Commit == "" {
		return onto, false, err
	}
	if onto, err = b.destination(ctx, parent, tip, descendants); err != nil {
		return onto, false, err
	}
	if status, err := b.Status(ctx, parent, tip, own); err != nil || status == landed.Landed {
		return onto, err == nil, err
	}
	bases := []EffectiveBase{onto}
	if onto.Diverged.Commit != "" {
		other := onto
		other.Base = onto.Diverged
		other.Diverged = onto.Base
		bases = append(bases, other)
	}
	if onto.Parent != nil { // it may have gone in together with its own parent
		root, err := b.EffectiveBase(ctx, &Checkout{}, tip)
		if err != nil {
			return onto, false, err
		}
		bases = append(bases, root)
	}
	for _, base := range bases {
		if base.Commit == "" {
			continue
		}
		if status, err := b.Status(ctx, parent, tip, base); err != nil || status == landed.Landed {
			return base, err == nil, err
		}
	}
	return onto, false, nil
}

// CatchUpByHand is the commands, indented, with which the user resolves a conflict with
// the base. Only a rebase can leave out the commits up to a fork point.
func CatchUpByHand(c *Checkout, onto Base, forkPoint string, rebase bool) string {
	verb := "merge"
	if rebase || forkPoint != "" {
		verb = "rebase"
	}
	args := run.Quote(onto.Name())
	if forkPoint != "" {
		args = fmt.Sprintf("--onto %s %.12s", args, forkPoint)
	}
	return fmt.Sprintf("  cd %s\n  git %s %s\n  # resolve any conflict, then: git add FILE; git %[2]s --continue", run.Quote(c.Dir), verb, args)
}
