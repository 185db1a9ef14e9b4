package hooks

import (
	"context"
	"fmt"
	"os"
	"slices"
	"syscall"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/store"
	"github.com/iterative-works/iw/internal/ui"
)

const codeSetupFailed fault.Code = "setup_failed"

// SetupState is the "setup" field of iw's JSON.
type SetupState string

// A setup whose launcher died is SetupFailed.
const (
	SetupNone    SetupState = "none"
	SetupPending SetupState = "pending"
	SetupRunning SetupState = "running"
	SetupDone    SetupState = "done"
	SetupFailed  SetupState = "failed"
)

// Setup is how far a worktree's setup has come.
type Setup struct {
	State SetupState `json:"state"`
	// Finished are the steps that succeeded, in order.
	Finished []string `json:"finished,omitempty"`
	// Failure says which step failed, and how.
	Failure string `json:"failure,omitempty"`
}

type setupRecord struct {
	Setup
	Launcher proc.ID `json:"launcher,omitzero"`
}

func (s StateDir) setupFile() store.File[setupRecord] {
	return store.File[setupRecord]{Path: s.path("setup.json"), Version: formatVersion}
}

// Setup reads the state. One that cannot be read shows as failed, with the cause.
func (s StateDir) Setup() Setup {
	r, found, err := s.setupFile().Read()
	if err == nil && r.State == SetupRunning && !r.Launcher.Alive() {
		// It may have written its result, and ended, since the first look.
		r, found, err = s.setupFile().Read()
		if r.State == SetupRunning && !r.Launcher.Alive() {
			r.State = SetupFailed
			r.Failure = "it was ended before it finished"
		}
	}
	switch {
	case err != nil:
		return Setup{State: SetupFailed, Failure: err.Error()}
	case !found:
		return Setup{State: SetupNone}
	}
	return r.Setup
}

// ExpectSetup marks setup as pending, so that panes wait for it. With afresh,
// it will run from the first step.
func (s StateDir) ExpectSetup(ctx context.Context, afresh bool) error {
	return s.locked(ctx, MainSlot, func() error {
		if state := s.Setup().State; !afresh && (state == SetupRunning || state == SetupDone) {
			return nil
		}
		return s.changeSetup(func(r *setupRecord) {
			r.State = SetupPending
			r.Failure = ""
			if afresh {
				r.Finished = nil
			}
		})
	})
}

// ForgetSetup drops a pending or failed setup whose steps are no longer configured.
func (s StateDir) ForgetSetup(ctx context.Context) error {
	if s.Setup().State == SetupNone {
		return nil
	}
	return s.locked(ctx, MainSlot, s.setupFile().Remove)
}

// changeSetup needs the lock for MainSlot.
func (s StateDir) changeSetup(change func(*setupRecord)) error {
	r, _, err := s.setupFile().Read()
	if err != nil {
		return err
	}
	change(&r)
	return s.setupFile().Write(r)
}

// beginSetup needs the lock for MainSlot.
func (s StateDir) beginSetup() error {
	return s.changeSetup(func(r *setupRecord) {
		r.State = SetupRunning
		r.Failure = ""
		r.Launcher, _ = proc.Identify(os.Getpid())
	})
}

// resumeAt is the index of the first step that has not succeeded, or was edited since.
func resumeAt(steps, finished []string) int {
	i := 0
	for i < len(steps) && i < len(finished) && steps[i] == finished[i] {
		i++
	}
	return i
}

func (s StateDir) runSetup(ctx context.Context, job Job) error {
	output, closeOutput := s.teeToLog(ctx)
	defer closeOutput()
	prompt, err := s.firstPromptEnv()
	if err != nil {
		return err
	}
	if err := s.runSteps(ctx, job, prompt, output); err != nil {
		return err
	}
	for _, member := range job.Members {
		if err := member.run(ctx, prompt, output); err != nil {
			return err
		}
	}
	fmt.Fprintln(output, ui.Paint(output, ui.Green, "iw: setup done"))
	return nil
}

// runSteps runs those of the job's own steps that have yet to succeed.
func (s StateDir) runSteps(ctx context.Context, job Job, prompt []string, output *os.File) error {
	for i := resumeAt(job.Setup, s.Setup().Finished); i < len(job.Setup); i++ {
		step := job.Setup[i]
		fmt.Fprintln(output, ui.Paint(output, ui.Bold, ui.Clean(fmt.Sprintf("iw: setup %d/%d: %s", i+1, len(job.Setup), step))))
		if err := runStep(ctx, job, i, prompt, output); err != nil {
			return err
		}
		err := s.locked(ctx, MainSlot, func() error {
			return s.changeSetup(func(r *setupRecord) { r.Finished = job.Setup[:i+1] })
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// endSetup records the outcome. It needs the lock for MainSlot.
func (s StateDir) endSetup(failure error) error {
	return s.changeSetup(func(r *setupRecord) {
		r.State = SetupDone
		if failure != nil {
			r.State = SetupFailed
			r.Failure = failure.Error()
		}
	})
}

func (s StateDir) firstPromptEnv() ([]string, error) {
	q, err := s.actions().read()
	if err != nil || len(q.Actions) == 0 {
		return nil, err
	}
	return q.Actions[0].promptEnv()
}

// runStep runs the job's setup step of index i.
func runStep(ctx context.Context, job Job, i int, promptEnv []string, output *os.File) error {
	step := job.Setup[i]
	cmd := shell(ctx, job.dir(), step, slices.Concat(job.Env, promptEnv))
	cmd.Stdin = os.Stdin
	cmd.Stdout = output
	cmd.Stderr = output
	// Ctrl-C reaches the step from the terminal, and the step decides when to end.
	err := cmd.Run(context.WithoutCancel(ctx))
	code := run.ExitCode(err)
	switch {
	case ctx.Err() != nil || code == 128+int(syscall.SIGINT):
		return fmt.Errorf("step %d was interrupted: %s", i+1, step)
	case code > 0:
		return fmt.Errorf("step %d exited with %d: %s", i+1, code, step)
	case err != nil:
		return fmt.Errorf("step %d could not start: %w", i+1, err)
	}
	return nil
}

// finishSetup records the outcome and, after a success, takes the first queued action. One lock covers both, so an
// action queued during setup is never missed.
func (s StateDir) finishSetup(ctx context.Context, job Job, failure error) (action *storedAction, more bool, err error) {
	err = s.locked(ctx, MainSlot, func() error {
		if job.setsUp() {
			if err := s.endSetup(failure); err != nil {
				return err
			}
		}
		if failure != nil {
			return setupFailed(job.key(), failure.Error())
		}
		var err error
		action, more, err = s.actions().take()
		return err
	})
	return action, more, err
}

func setupFailed(key, failure string) *fault.Error {
	return fault.New(codeSetupFailed, "Setup failed: %s", failure).
		WithHint("Fix the cause; 'iw open %s' then goes on from that step", key)
}

// AwaitSetup waits for a setup that has been claimed to end, and fails if it did.
func (s StateDir) AwaitSetup(ctx context.Context, key string) error {
	for {
		switch setup := s.Setup(); setup.State {
		case SetupFailed:
			failed := setupFailed(key, setup.Failure)
			return failed.WithHint("%s. The output is in %s", failed.Hint, s.Log())
		case SetupRunning:
			if err := run.Pause(ctx, 3*pollInterval); err != nil {
				return err
			}
		default:
			return nil
		}
	}
}
