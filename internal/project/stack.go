package project

import (
	"context"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/git"
)

// Parent is the live issue that c is stacked on, or nil. As a rule it runs no git.
func (b *Bases) Parent(ctx context.Context, c *Checkout) (*Checkout, error) {
	branch, err := b.issueBranch(ctx, c.Record.Base)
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
