package remove

import (
	"context"
	"time"

	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/trash"
)

// SweepCommand is the hidden command that calls Sweep.
const SweepCommand = "__sweep"

// PolicyOf is what the configuration says today.
func PolicyOf(p *project.Project) trash.Policy {
	return trash.Policy{Keep: p.Config.Trash.Keep, Discard: p.Config.Trash.Discard}
}

func sweeperOf(p *project.Project) trash.Sweeper { return trash.Of(p.Repo).Sweeper(PolicyOf(p)) }

// SweepLater starts a sweep of the trash that outlives this command, if one is
// due. A failure is not this command's: the next one tries again.
func SweepLater(ctx context.Context, p *project.Project) {
	if sweeperOf(p).Due(time.Now()) {
		_ = p.RunInBackground(ctx, SweepCommand)
	}
}

// Sweep deletes what has expired, and the rebuildable folders of the rest.
func Sweep(ctx context.Context, p *project.Project, caller *op.Caller) error {
	deleted, err := sweeperOf(p).Run(ctx, time.Now())
	takeDownStacks(ctx, p, caller, deleted...)
	for _, repo := range p.Config.Repos { // members went to the trash there, where the user may never run iw
		if other, missing := p.Repository(ctx, repo.Name); missing == nil && other.Repo.Common != p.Repo.Common {
			deleted, _ := sweeperOf(other).Run(ctx, time.Now()) // its own doctor tells of a failure
			takeDownStacks(ctx, other, caller, deleted...)
		}
	}
	return err
}
