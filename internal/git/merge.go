package git

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/run"
)

// nobody is the author of commits that no branch will ever reach.
var nobody = []string{"GIT_AUTHOR_NAME=iw", "GIT_AUTHOR_EMAIL=iw", "GIT_COMMITTER_NAME=iw", "GIT_COMMITTER_EMAIL=iw"}

// merge gives the tree that git merge makes in a checkout of ours.
func (c Combiner) merge(ctx context.Context, ours, theirs string) (string, error) {
	c.Sign = false
	return c.inScratch(ctx, ours, func(s scratchCheckout) (string, error) {
		merge := s.command("merge", "--quiet", "--strategy=ort", "--no-ff", "--no-commit", "--no-autostash", "--no-verify-signatures", theirs)
		merge.Env = run.With(merge.Env, nobody...)
		if err := s.combine(ctx, merge); err != nil {
			return "", err
		}
		return textOf(ctx, s.command("write-tree"))
	})
}

// withOwnWork is onto's tree with all of tip's own changes.
func (c Combiner) withOwnWork(ctx context.Context, onto, tip string) (string, error) {
	ours, err := c.forked(ctx, onto, tip)
	if err != nil {
		return "", err
	}
	ahead, err := c.IsAncestor(ctx, ours, tip)
	if err != nil {
		return "", err
	}
	if ahead {
		return c.treeOf(ctx, tip)
	}
	return c.merge(ctx, ours, tip)
}

// forked is a commit that has onto's files, and whose merge base with tip is where tip's own work begins. Merging
// tip with it therefore leaves out the commits up to ForkPoint.
func (c Combiner) forked(ctx context.Context, onto, tip string) (string, error) {
	if c.ForkPoint == "" {
		return onto, nil
	}
	fork, err := c.fork(ctx, onto, tip)
	if err != nil {
		return "", err
	}
	return c.standIn(ctx, onto, fork)
}

// applyChange makes the change to the tree named edited, by a three-way merge, and returns the resulting tree. The
// merge obeys the .gitattributes of change.After.
func (c Combiner) applyChange(ctx context.Context, change Trees, edited string) (string, error) {
	out, err := c.text(ctx, "rev-parse", change.Before+"^{tree}", change.After+"^{tree}")
	if err != nil {
		return "", err
	}
	before, after, _ := strings.Cut(out, "\n")
	switch before {
	case edited:
		return after, nil
	case after:
		return edited, nil
	}
	base, err := c.standIn(ctx, before)
	if err != nil {
		return "", err
	}
	ours, err := c.standIn(ctx, after, base)
	if err != nil {
		return "", err
	}
	theirs, err := c.standIn(ctx, edited, base)
	if err != nil {
		return "", err
	}
	return c.mergeKeepingTheirs(ctx, ours, theirs)
}

// mergeKeepingTheirs is merge, except that it reports a conflict if a merge driver resolves a file by discarding
// their side.
func (c Combiner) mergeKeepingTheirs(ctx context.Context, ours, theirs string) (string, error) {
	plain := c
	plain.withoutDrivers = true
	tree, err := plain.merge(ctx, ours, theirs)
	forDrivers, ok := errors.AsType[*Conflict](err)
	if !ok || len(c.config.mergeDrivers()) == 0 {
		return tree, err
	}
	if tree, err = c.merge(ctx, ours, theirs); err != nil {
		return "", err
	}
	kept, err := c.changed(ctx, ours, tree)
	discarded := slices.DeleteFunc(forDrivers.Files, func(file string) bool { return slices.Contains(kept, file) })
	if err == nil && len(discarded) > 0 {
		return "", &Conflict{discarded}
	}
	return tree, err
}

// standIn is a commit that only tells git how trees relate, so it needs neither the user's name nor a signature.
func (c Combiner) standIn(ctx context.Context, files string, parents ...string) (string, error) {
	c.Sign = false
	return c.commit(ctx, files+"^{tree}", "stand-in\n", nobody, parents...)
}
