package start

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/work/remove"
)

func planOfRemoval(t *testing.T, f *projecttest.Fixture) []string {
	t.Helper()
	report := remove.Remove(t.Context(), f.Project(), f.Caller(), []string{"IW-1"}, remove.Options{DryRun: true})[0]
	if report.Error != nil {
		t.Fatal(report.Error)
	}
	return report.Plan
}

func TestADryRunAfterARemovalThatHadMovedTheFolder(t *testing.T) {
	f := projecttest.New(t, "")
	fresh := startOne(t, f, "IW-1", Options{DryRun: true}).Plan
	f.AddCheckout("IW-1")
	c, err := f.Project().Find(t.Context(), "IW-1")
	if err != nil {
		t.Fatal(err)
	}
	claim, err := trash.Of(f.Project().Repo).Put(t.Context(), c.Worktree, trash.Removal{Key: "IW-1", Workspaces: []trash.Workspace{{Name: "app-IW-1"}}, DeleteBranch: true})
	if err != nil {
		t.Fatal(err)
	}
	claim.Release()

	recovery := []string{"finish the interrupted removal of IW-1", "delete the branch 'IW-1'"}
	if got := planOfRemoval(t, f); !slices.Equal(got, recovery) {
		t.Errorf("rm: got %q", got)
	}
	if report := startOne(t, f, "IW-1", Options{DryRun: true}); !slices.Equal(report.Plan, slices.Concat(recovery, fresh)) {
		t.Errorf("start: got %q, %v", report.Plan, report.Error)
	}
	mustStart(t, f, "IW-1", Options{})
}

func TestADryRunAfterARemovalThatHadMovedNothing(t *testing.T) {
	f := projecttest.New(t, "")
	dir := f.AddCheckout("IW-1")
	fresh := planOfRemoval(t, f)
	const id = "20260101-000000-aaaaaa"
	home := filepath.Join(f.Main, ".git/iw/trash", id)
	f.Write(filepath.Join(home, "journal.json"), `{"version": 1, "state": "removing"}`)
	f.Write(filepath.Join(home, "entry.json"),
		fmt.Sprintf(`{"version": 1, "key": "IW-1", "removed_at": "2026-01-01T00:00:00Z", "dir": %q, "admin": "app-IW-1"}`, dir))

	want := append([]string{"take back the interrupted removal of IW-1, which had moved nothing"}, fresh...)
	if got := planOfRemoval(t, f); !slices.Equal(got, want) {
		t.Errorf("rm: got %q", got)
	}
	for _, dryRun := range []bool{true, false} {
		if report := startOne(t, f, "IW-1", Options{DryRun: dryRun}); projecttest.Code(report) != "worktree_exists" {
			t.Errorf("start, dry run %v: got %q, %v", dryRun, report.Plan, report.Error)
		}
	}
}
