package work

import (
	"context"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/ports"
)

// clearStale unregisters a worktree whose folder is gone.
func (p *Project) clearStale(ctx context.Context, issue *Issue) error {
	p.UI.Say("Clearing the registration of %s, whose folder is gone", issue.Dir)
	if _, err := ports.Release(ctx, issue.Admin); err != nil {
		return err
	}
	return p.Repo.Unregister(ctx, git.Addition{Dir: issue.Dir})
}
