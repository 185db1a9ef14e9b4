package hooks

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/run"
)

// Launch is the launcher: it claims the job that was posted with stub and runs
// it in this terminal. It calls settled when setup ends, well or not. If there
// is then a command or an action, this process becomes it.
func (s StateDir) Launch(ctx context.Context, slot, stub string, settled func(Job)) error {
	job, won, err := s.claim(ctx, slot, stub)
	if err != nil || !won {
		return err
	}
	if slot == MainSlot {
		return s.launchMain(ctx, job.Job, settled)
	}
	if job.AfterSetup {
		if err := s.awaitSuccess(ctx); err != nil {
			return err
		}
		// Amend may have changed it meanwhile.
		if job, _, err = s.claimed(slot).Read(); err != nil {
			return err
		}
	}
	return shell(ctx, job.dir(), job.Command, job.Env).Replace()
}

// launchMain runs the job's setup, if it has one, and then the queued actions.
func (s StateDir) launchMain(ctx context.Context, job Job, settled func(Job)) error {
	var failure error
	if job.setsUp() {
		failure = s.runSetup(ctx, job)
	}
	// Ctrl-C reaches an action from the terminal, and the action decides what it means.
	ctx = context.WithoutCancel(ctx)
	action, more, err := s.finishSetup(ctx, job, failure)
	if job.setsUp() {
		settled(job)
	}
	for err == nil && action != nil {
		if err := s.runAction(ctx, job, *action, more); err != nil {
			return fault.New(codeNotLaunched, "The action could not start: %w", errors.Join(err, s.actions().putBack(ctx, *action))).
				WithHint("It is kept with its prompt, and 'iw open %s' tries again", job.key())
		}
		err = s.locked(ctx, MainSlot, func() (err error) {
			action, more, err = s.actions().take()
			return errors.Join(err, s.noteLauncher(os.Getpid()))
		})
	}
	return err
}

// runAction replaces this process with the action. If more actions follow, it runs the action as a child and waits
// instead. It fails only if the action did not start.
func (s StateDir) runAction(ctx context.Context, job Job, action storedAction, more bool) error {
	cmd, err := action.command(ctx, job)
	if err != nil {
		return err
	}
	if !more {
		return cmd.Replace()
	}
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	child, err := cmd.Start(ctx)
	if err != nil {
		return err
	}
	_ = s.locked(ctx, MainSlot, func() error { return s.noteLauncher(child.PID()) })
	_ = child.Wait() // the next prompt is owed however this one ends
	return nil
}

// noteLauncher stores the pid that LauncherPID returns. It needs the lock for MainSlot.
func (s StateDir) noteLauncher(pid int) error {
	job, _, err := s.claimed(MainSlot).Read()
	if err != nil {
		return err
	}
	job.Launcher, _ = proc.Identify(pid)
	return s.claimed(MainSlot).Write(job)
}

// awaitSuccess keeps waiting after a failed setup, so that this pane's command
// still starts when a later try succeeds.
func (s StateDir) awaitSuccess(ctx context.Context) error {
	for told := false; ; told = true {
		if state := s.Setup().State; state == SetupDone || state == SetupNone {
			return nil
		}
		if !told {
			fmt.Fprintln(os.Stderr, "iw: waiting for setup to succeed (Ctrl-C gives you the shell)")
		}
		if err := run.Pause(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
}

// shell is a project's command, in the Environment of dir.
func shell(ctx context.Context, dir, command string, vars []string) run.Cmd {
	preamble, env := carryLoaderVariables(Environment(ctx, dir, vars))
	return run.Cmd{Name: "/bin/sh", Args: []string{"-c", "--", preamble + command}, Dir: dir, Env: env}
}
