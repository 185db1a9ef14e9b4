package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
)

// Git cannot trust the time of a file that was written in the same second as the
// index, and reads its content at every status until the index is written again.
// After a checkout that is most files, and a status costs four times as much.
// Writing the index would take its lock, so iw refreshes a copy, and uses that
// for as long as the real one stays as the checkout left it.

const (
	// smallIndex is the size, of about 100 files, below which a copy gains nothing.
	smallIndex = 8 << 10
	// checkoutTime is how soon after a worktree's making its index is taken for the checkout's.
	checkoutTime = time.Minute
)

func (w Worktree) copiesDir() string { return filepath.Join(w.StateDir(), "index") }

// copyPath is where a copy of the present index belongs, or empty if it needs none.
func (w Worktree) copyPath() (path string, written time.Time) {
	index, err := os.Stat(filepath.Join(w.Admin, "index"))
	if err != nil || index.Size() < smallIndex {
		return "", written
	}
	// The copy must be written in a later second than any of the files.
	written = index.ModTime()
	made, err := os.Stat(filepath.Join(w.Admin, "commondir"))
	if err != nil || written.Sub(made.ModTime()).Abs() > checkoutTime || time.Since(written) < time.Second {
		return "", written
	}
	return filepath.Join(w.copiesDir(), fmt.Sprint(written.UnixNano(), "-", index.Size())), written
}

// settledIndex is a refreshed copy of the index, or empty to use the real one.
func (w Worktree) settledIndex(ctx context.Context) string {
	path, written := w.copyPath()
	if path != "" && paths.Exists(path) {
		return path
	}
	if path == "" {
		_ = os.RemoveAll(w.copiesDir())
		return ""
	}
	if err := w.settle(ctx, path, written); err != nil {
		return ""
	}
	return path
}

func (w Worktree) settle(ctx context.Context, path string, written time.Time) error {
	// MkdirAll could bring back the admin folder of a worktree that is being removed.
	_ = os.Mkdir(w.StateDir(), 0o700)
	_ = os.Mkdir(w.copiesDir(), 0o700)
	older, _ := os.ReadDir(w.copiesDir())
	for _, entry := range older {
		if name := entry.Name(); name != filepath.Base(path) && name[0] != '.' {
			_ = os.Remove(filepath.Join(w.copiesDir(), name))
		}
	}
	drafts, err := os.MkdirTemp(w.copiesDir(), ".draft")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(drafts) }()
	draft := filepath.Join(drafts, "index")
	data, err := os.ReadFile(filepath.Join(w.Admin, "index"))
	if err == nil {
		err = os.WriteFile(draft, data, 0o600)
	}
	if err == nil { // the time tells git which entries to doubt
		err = os.Chtimes(draft, written, written)
	}
	if err != nil {
		return err
	}
	refresh := w.Command(onIndexCopy("update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh", "--force-write-index")...)
	refresh.Env = run.With(refresh.Env, "GIT_INDEX_FILE="+draft)
	if err := refresh.Run(ctx); err != nil {
		return err
	}
	return os.Rename(draft, path)
}
