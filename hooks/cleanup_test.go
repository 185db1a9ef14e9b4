package hooks

import (
	"context"
	"errors"
	"testing"

	"github.com/iterative-works/iw/port"
)

func TestCleanupStopsAtTheFirstFailure(t *testing.T) {
	dir := t.TempDir()
	streams := port.Terminal{
		In:  openFile(t, dir, "in", "an answer for iw\n"),
		Out: openFile(t, dir, "out", ""),
		Err: openFile(t, dir, "err", ""),
	}
	commands := []string{"echo $IW_KEY; cat; test -e in", "echo failing >&2; exit 1", "echo too far"}
	wantCode(t, Cleanup(t.Context(), dir, commands, []string{"IW_KEY=A-1"}, streams), codeCleanupFailed)
	wantFile(t, dir, "out", "A-1\n")
	wantFile(t, dir, "err", "failing\n")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Cleanup(ctx, dir, commands, nil, streams); !errors.Is(err, context.Canceled) {
		t.Errorf("interrupted: got %v", err)
	}
}
