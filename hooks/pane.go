package hooks

import (
	"context"
	"time"

	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/port"
)

// Foreground is who would read what is typed into the pane.
func Foreground(ctx context.Context, backend port.Backend, pane port.PaneID) (proc.Foreground, error) {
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

// Occupied reports whether the user has a program running in the pane. It looks
// for a moment, since shells run short ones as they start and for each prompt.
func Occupied(ctx context.Context, backend port.Backend, pane port.PaneID) bool {
	for range 10 {
		if fg, err := Foreground(ctx, backend, pane); err == nil && fg.ShellsOwn {
			return false
		}
		if pause(ctx, 30*time.Millisecond) != nil {
			break
		}
	}
	return true
}
