package start

import (
	"testing"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/work/undo"
)

func TestWhatIsStagedInAKilledStartIsKept(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	added := git.Addition{Dir: f.Main + "-IW-1", Branch: "IW-1", Commit: f.Sh("git rev-parse HEAD"), NewBranch: true}
	if err := f.Project().StartJournal("IW-1").Write(project.NewWorktree{Addition: added}); err != nil {
		t.Fatal(err)
	}
	f.Sh("git worktree add -q --no-checkout -b IW-1 ../app-IW-1; cd ../app-IW-1; mkdir .iw-checkout; echo mine >new; git add new; rm new")
	if report := startOne(t, f, "IW-1", Options{}); report.Error != nil {
		t.Fatal(report.Error)
	}
	f.Sh("git prune")
	entries, err := trash.Of(f.Project().Repo).List()
	if err != nil || len(entries) != 1 {
		t.Fatalf("the trash has %v, %v", entries, err)
	}
	if _, err := undo.Undo(t.Context(), f.Project(), f.Caller(), entries[0], undo.Options{To: "../back"}); f.Sh("git -C ../back show :new") != "mine" {
		t.Errorf("the staged file is gone: %v", err)
	}
}
