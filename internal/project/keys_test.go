package project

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
	var all []*Checkout
	var got, want []string
	for _, w := range worktrees {
		all = append(all, &Checkout{Worktree: git.Worktree{Dir: w.dir, Branch: w.branch}, Record: Record{Key: w.recorded}})
		want = append(want, w.want)
	}
	AssignKeys("app", all)
	for _, c := range all {
		got = append(got, c.Key)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
