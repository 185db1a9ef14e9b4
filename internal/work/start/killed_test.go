package start

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project/projecttest"
)

// Between file systems, a removal renames the folder before it deletes it. Work that
// went there, as if the user had moved the worktree, would be deleted with it.
func TestNothingOpensInAFolderThatAKilledRemovalHasSetAside(t *testing.T) {
	t.Parallel()
	const id = "20260101-000000-aaaaaa"
	f := projecttest.New(t, "")
	dir := f.AddCheckout("IW-1")
	entry := filepath.Join(f.Main, ".git/iw/trash", id)
	f.Write(filepath.Join(entry, "journal.json"), `{"version": 1, "state": "removing"}`)
	f.Write(filepath.Join(entry, "entry.json"),
		fmt.Sprintf(`{"version": 1, "key": "IW-1", "removed_at": "2026-01-01T00:00:00Z", "dir": %q, "admin": "app-IW-1"}`, dir))
	f.Run(f.Main, "git", "worktree", "lock", "--reason", "iw is moving this worktree; run 'iw doctor --fix' if it was interrupted. Trash entry "+id, dir)
	aside := filepath.Join(filepath.Dir(dir), ".iw-"+id+"-files-in.old")
	if err := os.Rename(dir, aside); err != nil {
		t.Fatal(err)
	}

	if c := f.Checkout("IW-1"); !c.Missing || c.Dir != dir {
		t.Errorf("it was found at %s", c.Dir)
	}
	report := openOne(t, f, "IW-1", Options{NoFocus: true})
	if report.Error != nil || *report.Path != dir || paths.Exists(aside) || paths.Exists(entry) {
		t.Errorf("the removal was not taken back: %+v", report)
	}
}
