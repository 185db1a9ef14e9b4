package remove

import (
	"context"
	"os"
	"time"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/trash"
)

// SweepCommand is the hidden command that calls Sweep.
const SweepCommand = "__sweep"

func policyOf(p *project.Project) trash.Policy {
	return trash.Policy{Keep: p.Config.Trash.Keep, Discard: p.Config.Trash.Discard}
}

// SweepLater starts a sweep of the trash that outlives this command, if one is
// due. A failure is not this command's: the next one tries again.
func SweepLater(ctx context.Context, p *project.Project) {
	if !trash.Of(p.Repo).SweepDue(time.Now(), func() time.Duration { return p.Config.Trash.Keep }) {
		return
	}
	if self, err := os.Executable(); err == nil {
		_ = run.Cmd{Name: self, Args: []string{SweepCommand, "--backend", p.Backend.Describe().Name, "-C", p.Repo.Root()}}.Detach(ctx)
	}
}

// Sweep deletes what has expired, and the rebuildable folders of the rest.
func Sweep(ctx context.Context, p *project.Project) error {
	return trash.Of(p.Repo).Sweep(ctx, time.Now(), policyOf(p))
}
