package hooks

import (
	"context"
	"time"

	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

// LeaderOf returns the first process of the job that has the pane's terminal, and so would
// read what is typed there.
func LeaderOf(ctx context.Context, backend port.Backend, pane port.PaneID) (pid int, err error) {
	fg, err := foreground(ctx, backend, pane)
	return fg.Leader, err
}

// foreground describes the program that would read what is typed into the pane.
func foreground(ctx context.Context, backend port.Backend, pane port.PaneID) (proc.Foreground, error) {
	inspector, err := port.Need[port.Inspector](backend, "inspect a pane")
	if err != nil {
		return proc.Foreground{}, err
	}
	pid, err := inspector.PanePID(ctx, pane)
	if err != nil {
		return proc.Foreground{}, err
	}
	return proc.ForegroundOf(pid)
}

// Occupied reports whether the user has a program running in the pane. It watches for 300 ms before it says yes,
// since shells run short programs as they start and for each prompt.
func Occupied(ctx context.Context, backend port.Backend, pane port.PaneID) bool {
	return !showsSoon(ctx, backend, pane, func(fg proc.Foreground) bool { return fg.ShellOrHelper })
}

// AtPrompt is the opposite of Occupied, except that a program which may come from a
// start-up file counts as the user's.
func AtPrompt(ctx context.Context, backend port.Backend, pane port.PaneID) bool {
	return showsSoon(ctx, backend, pane, func(fg proc.Foreground) bool { return fg.Shell })
}

func showsSoon(ctx context.Context, backend port.Backend, pane port.PaneID, wanted func(proc.Foreground) bool) bool {
	for range 10 {
		if fg, err := foreground(ctx, backend, pane); err == nil && wanted(fg) {
			return true
		}
		if run.Pause(ctx, 30*time.Millisecond) != nil {
			break
		}
	}
	return false
}
