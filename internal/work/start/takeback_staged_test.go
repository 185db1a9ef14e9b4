package start

import (
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/project/projecttest"
)

func TestWhatIsStagedInAKilledStartIsKept(t *testing.T) {
	f := projecttest.New(t, "")
	added := git.Addition{Dir: f.Main + "-IW-1", Branch: "IW-1", Commit: f.Sh("git rev-parse HEAD"), NewBranch: true}
	if err := f.Project().StartJournal("IW-1").Write(project.NewWorktree{Addition: added}); err != nil {
		t.Fatal(err)
	}
	f.Sh("git worktree add -q --no-checkout -b IW-1 ../app-IW-1; cd ../app-IW-1; mkdir .iw-checkout; echo mine >new; git add new; rm new")
	if report := startOne(t, f, "IW-1", Options{}); report.Error != nil {
		t.Fatal(report.Error)
	}
	if objects := f.Sh("git prune; git cat-file --batch-all-objects --batch"); !strings.Contains(objects, "\nmine\n") {
		t.Error("the staged file is gone")
	}
}
