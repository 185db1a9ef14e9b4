package start

import (
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/internal/trash/trashtest"
	"github.com/iterative-works/iw/internal/work/list"
)

// Between file systems, a removal renames the folder before it deletes it. Work that
// went there, as if the user had moved the worktree, would be deleted with it.
func TestNothingOpensInAFolderThatAKilledRemovalHasSetAside(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	dir := f.AddCheckout("IW-1")
	entry := trashtest.KillAtStart(f.Home, f.Main, "IW-1", dir)
	aside := trashtest.SetAside(t, f.Home, dir)

	if c := f.Checkout("IW-1"); !c.Missing || c.Dir != dir {
		t.Errorf("it was found at %s", c.Dir)
	}
	if row := list.Inspect(t.Context(), f.Project(), f.Checkout("IW-1")); !strings.Contains(row.Problem.Hint, "iw doctor --fix") {
		t.Errorf("iw status advises: %s", row.Problem.Hint)
	}
	report := openOne(t, f, "IW-1", Options{NoFocus: true})
	if report.Error != nil || *report.Path != dir || paths.Exists(aside) || paths.Exists(entry) {
		t.Errorf("the removal was not taken back: %+v", report)
	}
}
