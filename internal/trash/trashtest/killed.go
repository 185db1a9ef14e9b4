package trashtest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/iterative-works/iw/internal/testenv"
)

const killedID = "20260101-000000-aaaaaa"

// KillAtStart leaves a trash entry as a removal does that is killed before it has moved
// anything. It gives the entry's folder.
func KillAtStart(home *testenv.Home, repo, key, dir string) string {
	entry := filepath.Join(repo, ".git/iw/trash", killedID)
	home.Write(filepath.Join(entry, "journal.json"), `{"version": 1, "state": "removing"}`)
	home.Write(filepath.Join(entry, "entry.json"),
		fmt.Sprintf(`{"version": 1, "key": %q, "removed_at": "2026-01-01T00:00:00Z", "dir": %q, "admin": %q, "mode": %d}`,
			key, dir, filepath.Base(dir), 0o755))
	return entry
}

// SetAside takes the removal of KillAtStart further, as it goes between file systems: it locks
// the worktree, and renames its folder in order to delete it. It gives the folder's new path.
func SetAside(t *testing.T, home *testenv.Home, dir string) string {
	t.Helper()
	reason := "iw is moving this worktree; run 'iw doctor --fix' if it was interrupted. Trash entry " + killedID
	home.Run(dir, "git", "worktree", "lock", "--reason", reason, dir)
	aside := filepath.Join(filepath.Dir(dir), ".iw-"+killedID+"-files-in.old")
	if err := os.Rename(dir, aside); err != nil {
		t.Fatal(err)
	}
	return aside
}

// MoveIn takes the removal of KillAtStart almost to its end: it moves the worktree's folder and
// its admin folder into the entry.
func MoveIn(t *testing.T, repo, dir, entry string) {
	t.Helper()
	admin := filepath.Join(repo, ".git/worktrees", filepath.Base(dir))
	if err := errors.Join(os.Rename(dir, filepath.Join(entry, "files")), os.Rename(admin, filepath.Join(entry, "admin"))); err != nil {
		t.Fatal(err)
	}
}
