package project

import "context"

// ForgeMerge is the commit that the forge made of the checkout's pull request, if it has
// merged that with tip as its head, and otherwise empty. The forge is not asked: the cache knows.
func (b *Bases) ForgeMerge(c *Checkout, tip string) string {
	if pull, merged := b.hosted().MergedAt(c.Branch, tip); merged {
		return pull.MergeCommit
	}
	return ""
}

// forgeMergedInto proves what no comparison can, as of a squash that was altered on the way.
func (b *Bases) forgeMergedInto(ctx context.Context, c *Checkout, tip, base string) bool {
	merge := b.ForgeMerge(c, tip)
	return merge != "" && b.repo.History().HoldsFetched(ctx, base, merge)
}
