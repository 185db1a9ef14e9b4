package start

import (
	"io"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

func TestEachOfManyKeysIsCheckedByItself(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	f.Sh("git branch ann/iw-3-login")
	f.Backend.Open = []port.Workspace{{ID: "1", Name: "app-IW-2"}}
	var trace strings.Builder
	ctx := run.WithTrace(t.Context(), &lockedWriter{to: &trace})
	codes := startBatch(ctx, f.Project(), f.Caller(), "IW-1", "IW-2", "IW-3", "IW-1")
	if want := []string{"", "workspace_exists", "", "worktree_exists"}; !slices.Equal(codes, want) {
		t.Errorf("got %q, want %q", codes, want)
	}
	if said := f.User.Warnings(); !strings.Contains(said, "ann/iw-3-login") {
		t.Errorf("no word of the similar branch in %q", said)
	}
	for line := range strings.Lines(trace.String()) {
		if strings.Contains(line, "for-each-ref") && !strings.Contains(line, "refs/heads/**/*") {
			t.Errorf("all the branches were listed: %s", line)
		}
	}
}

// lockedWriter takes the trace of commands that run at once.
type lockedWriter struct {
	mu sync.Mutex
	to io.Writer
}

func (w *lockedWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.to.Write(p)
}
