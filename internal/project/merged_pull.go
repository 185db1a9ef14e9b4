package project

import "context"

// ForgeMerge is the merge commit of the checkout's pull request, if the forge has merged that with tip as
// its head, and otherwise empty. It reads the cache, and does not ask the forge.
func (b *Bases) ForgeMerge(c *Checkout, tip string) string {
	if pull, merged := b.hosted().MergedAt(c.Branch, tip); merged {
		return pull.MergeCommit
	}
	return ""
}

// forgeMergedInto reports whether base has the forge's merge commit of the branch. That proves a landing
// where comparing the changes cannot, as when the forge's squash differs from the branch.
func (b *Bases) forgeMergedInto(ctx context.Context, c *Checkout, tip, base string) bool {
	merge := b.ForgeMerge(c, tip)
	return merge != "" && b.repo.History().HoldsFetched(ctx, base, merge)
}
