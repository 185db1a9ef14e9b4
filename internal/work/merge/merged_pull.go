package merge

import (
	"context"
	"slices"

	"github.com/iterative-works/iw/internal/project"
)

// baseOfMergedPull is the default branch, if the forge has merged the branch's pull
// request into it with tip as its head. Unlike Bases.Status, it does not need the
// merge to have been fetched. The forge is not asked: the cache knows.
func (a assessor) baseOfMergedPull(ctx context.Context, c *project.Checkout, tip string) (base project.Base, merged bool, err error) {
	pull, merged := a.hosted.MergedAt(c.Branch, tip)
	if !merged {
		return base, false, nil
	}
	cfg, err := a.project.Repo.Config(ctx)
	// The remote's copies come last, and they are where the merge is.
	for _, base := range slices.Backward(a.defaults) {
		if cfg.LocalBranch(base.Ref) == pull.Base {
			// The ref as last fetched may well lack the work.
			return project.Base{Ref: base.Ref, Commit: pull.MergeCommit}, true, err
		}
	}
	return base, false, err
}
