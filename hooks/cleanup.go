package hooks

import (
	"context"
	"os"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

const codeCleanupFailed fault.Code = "cleanup_failed"

// Cleanup runs commands in dir, in order and on the caller's own streams, and
// stops at the first that fails.
func Cleanup(ctx context.Context, dir string, commands, env []string, streams port.Terminal) error {
	for _, command := range commands {
		err := attended(ctx, dir, command, env, streams).Run(ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			return fault.New(codeCleanupFailed, "Cleanup hook failed: %s (%w)", command, err).
				WithHint("Nothing was removed. Fix the cause, or skip the hooks with --no-hooks")
		}
	}
	return nil
}

// attended is a command on the caller's own streams.
func attended(ctx context.Context, dir, command string, env []string, streams port.Terminal) run.Cmd {
	cmd := shell(ctx, dir, command, env)
	cmd.Stdout = streams.Out
	cmd.Stderr = streams.Err
	// Only a terminal is passed on: piped input holds the answers to iw's own questions.
	if info, err := streams.In.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
		cmd.Stdin = streams.In
	}
	return cmd
}
