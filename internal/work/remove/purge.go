package remove

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/trash"
)

// iw rm --purge asks about the work that exists at that moment. Hooks and programs may add more
// afterwards, so iw looks again once they have ended.

// purgeIsLimited reports whether only the work that was agreed to may be destroyed.
func (r *removal) purgeIsLimited() bool { return r.opts.Purge && r.opts.asks() }

// stillPurgesEntry reports whether a worktree that has reached the trash may still be deleted for good.
func (r *removal) stillPurgesEntry(ctx context.Context, e trash.Entry) bool {
	if r.purgeIsLimited() {
		r.callOffPurgeIfNewWork(r.trash.WorkHeld(ctx, e, PolicyOf(r.project)))
	}
	return r.opts.Purge
}

// stillPurgesFolder is the same for a worktree at dir, which could reach the trash only by being copied.
func (r *removal) stillPurgesFolder(ctx context.Context, dir string) bool {
	if r.purgeIsLimited() {
		r.callOffPurgeIfNewWork(r.workIn(ctx, dir))
	}
	return r.opts.Purge
}

func (r *removal) workIn(ctx context.Context, dir string) ([]trash.Item, error) {
	w := r.checkout.Worktree
	w.Dir = dir
	work, err := r.trash.Inspect(ctx, w)
	if err != nil {
		return nil, err
	}
	return r.trash.WouldLose(ctx, w, work, r.opts.DeleteBranch, r.project.Config.Trash.Discard)
}

// callOffPurgeIfNewWork calls a purge off if it would destroy more than the user agreed to,
// or if lookErr leaves that unknown.
func (r *removal) callOffPurgeIfNewWork(work []trash.Item, lookErr error) {
	if !r.purgeIsLimited() {
		return
	}
	if lookErr != nil {
		work = trash.Unreadable(lookErr).Items
	}
	if unseen := trash.Gained(r.agreed, work); len(unseen) > 0 {
		r.caller.Warn("%s goes to the trash after all, because it has gained work meanwhile: %s", r.checkout.Key, SummariseWork(unseen))
		r.opts.Purge = false
	}
}

// purged reports whether the checkout has been removed, and is not in the trash.
func (r *removal) purged() bool {
	removal := r.report.Removal
	return r.checkout != nil && removal != nil && removal.Removed && removal.Trash == nil
}

// forget drops what iw still knows of an issue that has been deleted for good.
func forget(ctx context.Context, p *project.Project, caller *op.Caller, gone *project.Checkout) {
	if err := p.Forget(context.WithoutCancel(ctx), gone); err != nil {
		caller.Warn("Some of iw's caches may still mention %s: %s", gone.Key, err)
	}
}

// digest stands for a list of work that may be too long for a command line.
func digest(work []trash.Item) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", work)))
}
