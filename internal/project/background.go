package project

import (
	"context"
	"os"

	"github.com/iterative-works/iw/internal/run"
)

// RunInBackground starts one of iw's hidden commands for this project and its backend.
// The process outlives this one, and nobody waits for it.
func (p *Project) RunInBackground(ctx context.Context, command string, args ...string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	args = append([]string{command, "--backend", p.Backend.Describe().Name, "-C", p.Repo.Root()}, args...)
	return run.Cmd{Name: self, Args: args}.Detach(ctx)
}
