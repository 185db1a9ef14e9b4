package work

import (
	"context"

	"github.com/iterative-works/iw/internal/ports"
	"github.com/iterative-works/iw/internal/trash"
)

// clearStale unregisters a worktree whose folder is gone. Its index and HEAD may
// still hold work, so they go to the trash.
func (p *Project) clearStale(ctx context.Context, issue *Issue) error {
	p.UI.Say("Clearing the registration of %s, whose folder is gone", issue.Dir)
	if err := trash.Of(p.Repo).Clear(ctx, issue.Worktree, issue.Key); err != nil {
		return err
	}
	_, err := ports.Release(ctx, issue.Admin)
	return err
}
