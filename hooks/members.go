package hooks

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/iterative-works/iw/internal/ui"
)

// MemberSetup is the setup of an issue's worktree in another repository. It runs as part of the setup of the
// issue's lead worktree, so that the panes and the action there wait for it. Its progress is kept in its own
// StateDir.
type MemberSetup struct {
	Name     string   `json:"name"`
	StateDir StateDir `json:"stateDir"`
	Dir      string   `json:"dir"`
	Env      []string `json:"env"`
	Steps    []string `json:"steps"`
}

func (m MemberSetup) run(ctx context.Context, promptEnv []string, output *os.File) error {
	fmt.Fprintln(output, ui.Paint(output, ui.Bold, ui.Clean("iw: setting up "+m.Name+", in "+m.Dir)))
	s := m.StateDir
	err := s.locked(ctx, MainSlot, s.beginSetup)
	if err == nil {
		failure := s.runSteps(ctx, Job{Dir: m.Dir, Env: m.Env, Setup: m.Steps}, promptEnv, output)
		err = errors.Join(failure, s.locked(context.WithoutCancel(ctx), MainSlot, func() error { return s.endSetup(failure) }))
	}
	if err != nil {
		return fmt.Errorf("in %s, %w", m.Name, err)
	}
	return nil
}

// ExpectMembers is ExpectSetup for a lead whose own steps may be done, and need not run again.
func (s StateDir) ExpectMembers(ctx context.Context) error {
	return s.locked(ctx, MainSlot, func() error {
		if s.Setup().State == SetupRunning {
			return nil
		}
		return s.changeSetup(func(r *setupRecord) {
			r.State = SetupPending
			r.Failure = ""
		})
	})
}
