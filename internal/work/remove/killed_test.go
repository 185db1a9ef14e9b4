package remove

import (
	"slices"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op/optest"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/trash/trashtest"
)

// killRemoval leaves IW-1 as a removal does that is killed once the folder has moved.
func killRemoval(t *testing.T, f *projecttest.Fixture) {
	t.Helper()
	f.AddCheckout("IW-1")
	entry, err := trash.Of(f.Project().Repo).Put(t.Context(), f.Checkout("IW-1").Worktree, trash.Removal{Key: "IW-1", DeleteBranch: true})
	if err != nil {
		t.Fatal(err)
	}
	entry.Release()
}

func TestARerunFinishesAKilledRemoval(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	killRemoval(t, f)
	dry, err := removeIssue(plan.DryRun(t.Context()), f, Options{})
	want := []string{"finish or take back the interrupted removal of IW-1", "then look at IW-1 again"}
	if err != nil || !slices.Equal(dry.Plan, want) || len(Interrupted(f.Project())) != 1 {
		t.Fatalf("the dry run gave %q, %v", dry.Plan, err)
	}
	report, err := removeIssue(t.Context(), f, Options{})
	if err != nil || !report.Removal.Removed || len(Interrupted(f.Project())) != 0 {
		t.Errorf("got %+v, %v", report.Removal, err)
	}
	if got := optest.Events[event.Removed](f.User); !slices.Equal(got, []event.Removed{{Key: "IW-1", Branch: "IW-1", BranchDeleted: true}}) {
		t.Errorf("the events were %+v", got)
	}
}

func TestAKilledRemovalThatHadMovedNothingIsTakenBack(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	dir := f.AddCheckout("IW-1")
	entry := trashtest.KillAtStart(f.Home, f.Main, "IW-1", dir)
	report, err := Finish(t.Context(), f.Project(), f.Caller(), Interrupted(f.Project())[0])
	if err != nil || report.Removal != nil || !paths.Exists(dir) || paths.Exists(entry) {
		t.Errorf("got %+v, %v", report.Removal, err)
	}
}

func TestAnIssueThatIsNotFoundIsLookedForInTheTrash(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	f.AddCheckout("IW-1")
	if _, err := removeIssue(t.Context(), f, Options{}); err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]bool{"IW-1": true, "IW-2": false} {
		_, err := f.Project().Find(t.Context(), key)
		if hint := fault.From(err).Hint; strings.Contains(hint, "iw undo "+key) != want {
			t.Errorf("%s: %s", key, hint)
		}
	}
}
