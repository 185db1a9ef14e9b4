package hooks

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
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
	if slot != MainSlot {
		if job.AfterSetup {
			if err := s.awaitSuccess(ctx); err != nil {
				return err
			}
		}
		return shell(ctx, job.Ref.Dir, job.Command, job.Env).Replace()
	}
	var failure error
	if len(job.Setup) > 0 {
		failure = s.runSetup(ctx, job.Job)
	}
	action, found, err := s.finishSetup(context.WithoutCancel(ctx), job.Job, failure)
	if len(job.Setup) > 0 {
		settled(job.Job)
	}
	if err != nil || !found {
		return err
	}
	prompt, err := action.promptEnv()
	if err != nil {
		return err
	}
	cmd := shell(ctx, job.Ref.Dir, action.Command, slices.Concat(job.Env, prompt, action.Env))
	if len(action.Wrapper) > 0 {
		cmd.Name, cmd.Args = action.Wrapper[0], slices.Concat(action.Wrapper[1:], []string{cmd.Name}, cmd.Args)
	}
	return cmd.Replace()
}

// awaitSuccess outlasts a failed setup, so that a later try starts this pane too.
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

// shell is a project's command, in this process's environment as direnv would
// have it in dir. Another issue's variables are dropped, and vars win.
func shell(ctx context.Context, dir, command string, vars []string) run.Cmd {
	own := []string{"IW_KEY", "IW_PROJECT", "IW_BRANCH", "IW_WORKTREE", "IW_MAIN", "IW_WORKSPACE", "IW_PROMPT", "IW_PROMPT_FILE"}
	env := run.Without(run.Environ(), func(name string) bool {
		return slices.Contains(own, name) || strings.HasPrefix(name, "IW_PORT_")
	})
	env = run.With(withDirenv(ctx, dir, run.With(env, vars...)), vars...)
	return run.Cmd{Name: "/bin/sh", Args: []string{"-c", "--", command}, Dir: dir, Env: env}
}
