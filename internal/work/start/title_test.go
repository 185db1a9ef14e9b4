package start

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/project/projecttest"
)

func TestTitleNeverTakesOtherWork(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	f.Sh("git branch fix-typo; git update-ref refs/remotes/origin/add-search HEAD; git branch docs/old; mkdir ../app-tidy-up")
	used := map[string]bool{"main": true, "fix-typo": true, "add-search": true, "docs": true, "tidy-up": true}
	for _, title := range []string{"Main", "Fix typo", "Add search", "Docs", "Tidy up", "Parse it", "Parse it!"} {
		report := startOne(t, f, "", Options{Title: title, NoFocus: true})
		if report.Error != nil || used[report.Key] || *report.Branch != report.Key || f.Checkout(report.Key).Record.Title != title {
			t.Fatalf("%q gives %+v", title, report)
		}
		used[report.Key] = true
	}
	if again := startOne(t, f, "", Options{Title: "Parse it"}); again.Key != "parse-it" || projecttest.Code(again) != string(project.CodeWorktreeExists) {
		t.Errorf("the same title gives %+v", again)
	}
}

func TestAdoptedWorktreeGetsTheFilesThatItLacksOnce(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, `worktree.copy = [".env", "own"]`)
	f.Sh("echo secret >.env; echo main >own")
	dir := f.AddCheckout("IW-1")
	f.Write(filepath.Join(dir, "own"), "mine")
	hasFileAfterOpen := func() bool {
		f.Backend.Open = nil
		if _, err := Open(t.Context(), f.Project(), f.Caller(), f.Checkout("IW-1"), Options{NoFocus: true}); err != nil {
			t.Fatal(err)
		}
		return paths.Exists(filepath.Join(dir, ".env"))
	}
	if !hasFileAfterOpen() {
		t.Error("the file was not copied")
	}
	if own, _ := os.ReadFile(filepath.Join(dir, "own")); string(own) != "mine" {
		t.Errorf("the worktree's own file holds %q", own)
	}
	f.Run(dir, "rm", ".env")
	if hasFileAfterOpen() {
		t.Error("a file that the user deleted has come back")
	}
}
