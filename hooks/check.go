package hooks

import (
	"context"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/port"
)

const codeCheckFailed fault.Code = "check_failed"

// Check runs commands as Cleanup does, to decide whether the work in dir may go on its way.
func Check(ctx context.Context, dir string, commands, env []string, streams port.Terminal) error {
	return runInTurn(ctx, dir, commands, env, streams, func(command string, err error) error {
		return fault.New(codeCheckFailed, "Check failed: %s (%w)", command, err).
			WithHint("Nothing was changed. Fix the cause, or skip the hooks with --no-hooks")
	})
}
