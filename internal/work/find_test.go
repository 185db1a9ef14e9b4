package work

import (
	"slices"
	"testing"

	"github.com/iterative-works/iw/internal/git"
)

func TestAssignKeys(t *testing.T) {
	worktrees := []struct{ dir, branch, recorded, want string }{
		{"/src/other", "IW-1-second-try", "", "IW-1-second-try"},
		{"/src/moved", "renamed", "IW-1", "IW-1"},
		{"/src/app-IW-2", "IW-9", "", "IW-2"},
		{"/src/x", "iw-3-fix", "", "IW-3"},
		{"/src/y", "feature/login", "", "feature-login"},
		{"/src/z", "feature+login", "", "z"},
		{"/a/tmp", "", "", "tmp"},
		{"/b/tmp", "", "", "tmp-2"},
		{"/src/w", "", "../../escape", "-escape"},
	}
	var issues []*Issue
	var got, want []string
	for _, w := range worktrees {
		issues = append(issues, &Issue{Worktree: git.Worktree{Dir: w.dir, Branch: w.branch}, record: record{Key: w.recorded}})
		want = append(want, w.want)
	}
	assignKeys("app", issues)
	for _, issue := range issues {
		got = append(got, issue.Key)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
