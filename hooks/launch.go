package hooks

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/run"
)

// Launch is the launcher: it claims the job that was posted with stub and runs
// it in this terminal. It calls settled when setup ends, well or not. If there
// is then a command or an action, this process becomes it.
func (s Site) Launch(ctx context.Context, slot, stub string, settled func(Job)) error {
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
	}
	return shell(ctx, job.Ref.Dir, job.Command, job.Env).Replace()
}

// launchMain runs the job's setup, if it has one, and then the queued action.
func (s Site) launchMain(ctx context.Context, job Job, settled func(Job)) error {
	var failure error
	if len(job.Setup) > 0 {
		failure = s.runSetup(ctx, job)
	}
	action, found, err := s.finishSetup(context.WithoutCancel(ctx), job, failure)
	if len(job.Setup) > 0 {
		settled(job)
	}
	if err != nil || !found {
		return err
	}
	cmd, err := action.command(ctx, job)
	if err != nil {
		return err
	}
	return cmd.Replace()
}

// command is the action as it runs in the job's folder, inside its wrapper.
func (a storedAction) command(ctx context.Context, job Job) (run.Cmd, error) {
	prompt, err := a.promptEnv()
	if err != nil {
		return run.Cmd{}, err
	}
	cmd := shell(ctx, job.Ref.Dir, a.Command, slices.Concat(job.Env, prompt, a.Env))
	if len(a.Wrapper) > 0 {
		cmd.Args = slices.Concat(a.Wrapper[1:], []string{cmd.Name}, cmd.Args)
		cmd.Name = a.Wrapper[0]
	}
	return cmd, nil
}

// awaitSuccess keeps waiting after a failed setup, so that this pane's command
// still starts when a later try succeeds.
func (s Site) awaitSuccess(ctx context.Context) error {
	for told := false; ; told = true {
		if state := s.Setup().State; state == SetupDone || state == SetupNone {
			return nil
		}
		if !told {
			fmt.Fprintln(os.Stderr, "iw: waiting for setup to succeed (Ctrl-C gives you the shell)")
		}
		if err := pause(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
}

// shell is a project's command, in the Environment of dir.
func shell(ctx context.Context, dir, command string, vars []string) run.Cmd {
	return run.Cmd{Name: "/bin/sh", Args: []string{"-c", "--", command}, Dir: dir, Env: Environment(ctx, dir, vars)}
}
