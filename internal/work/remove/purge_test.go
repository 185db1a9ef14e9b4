package remove

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/internal/trash"
)

func inTrash(t *testing.T, f *projecttest.Fixture) []Trashed {
	t.Helper()
	entries, err := ListTrash(t.Context(), f.Project(), f.Caller())
	if err != nil {
		t.Fatal(err)
	}
	return entries
}

func TestEmptyingAsksAboutWorkSavedInTheTrash(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "")
	f.AddCheckout("IW-1")
	mustRemove(t, f, Options{})
	files := *inTrash(t, f)[0].Files
	f.Write(filepath.Join(files, "before"), "work")
	f.User.OnAsk = func() { f.Write(filepath.Join(files, "during"), "work") }
	for _, wantKept := range []bool{true, false} {
		f.User.Answers = []string{"y"}
		entries, _ := trash.Of(f.Project().Repo).List()
		_, err := EmptyTrash(t.Context(), f.Project(), f.Caller(), entries, false)
		if fault.Is(err, project.CodeWorkAtRisk) != wantKept || paths.Exists(files) != wantKept {
			t.Fatalf("got %v after %q", err, f.User.Questions)
		}
	}
}

func TestDeletingForGoodForgetsOnlyThatIssue(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		opts      Options
		empty     bool
		wantKnown string
	}{
		"in the trash":     {opts: Options{DeleteBranch: true}, wantKnown: "[IW-1 IW-2] [IW-1 IW-2]"},
		"purged":           {opts: Options{DeleteBranch: true, Purge: true}, wantKnown: "[IW-2] [IW-2]"},
		"the branch stays": {opts: Options{Purge: true}, wantKnown: "[IW-2] [IW-1 IW-2]"},
		"emptied":          {opts: Options{DeleteBranch: true}, empty: true, wantKnown: "[IW-2] [IW-2]"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := projecttest.New(t, "")
			f.AddCheckout("IW-1")
			f.AddCheckout("IW-2")
			repo := f.Project().Repo
			err := cache.Update(t.Context(), repo, func(known *cache.Cache) {
				known.Issues = map[string]cache.Issue{"IW-1": {}, "IW-2": {}}
				known.Pulls = map[string]cache.Pull{"IW-1": {}, "IW-2": {}}
			})
			mustRemove(t, f, c.opts)
			if err == nil && c.empty {
				entries, _ := trash.Of(repo).List()
				_, err = EmptyTrash(t.Context(), f.Project(), f.Caller(), entries, true)
			}
			known := cache.Read(repo)
			got := fmt.Sprint(slices.Sorted(maps.Keys(known.Issues)), slices.Sorted(maps.Keys(known.Pulls)))
			if got != c.wantKnown || err != nil {
				t.Errorf("titles and pull requests: got %s, %v; want %s", got, err, c.wantKnown)
			}
		})
	}
}

func TestADeferredPurgeDestroysOnlyWhatWasAgreedTo(t *testing.T) {
	t.Parallel()
	for written, wantEntries := range map[string]int{"shown": 0, "new": 1} {
		f := projecttest.New(t, "")
		dir := f.AddCheckout("IW-1")
		f.Write(filepath.Join(dir, "shown"), "work")
		f.Backend.Open[0].Current = true
		f.User.Answers = []string{"y"}
		var task Deferred
		mustRemove(t, f, Options{Purge: true, Leave: &task})
		f.Backend.Open[0].Current = false
		f.Write(filepath.Join(dir, written), "more")
		err := task.Run(t.Context(), f.Project(), f.Caller())
		if got := len(inTrash(t, f)); err != nil || got != wantEntries || paths.Exists(dir) {
			t.Errorf("after writing %q: %d entries, %v", written, got, err)
		}
	}
}
