package remove

import (
	"slices"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/trash"
)

func TestManyFilesHideNoOtherWork(t *testing.T) {
	t.Parallel()
	items := append(slices.Repeat([]trash.Item{{Kind: trash.Untracked, Name: "x"}}, 500),
		trash.Item{Kind: trash.SkipWorktree, Name: "two\nlines"}, trash.Item{Kind: trash.Operation, Name: "rebase"})
	want := strings.Repeat("  untracked: x\n", 20) + "  untracked: and 480 more\n  skip-worktree: \"two\\nlines\"\n  in progress: rebase"
	if got := ListWork(items); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	want = `untracked x, x, x, x, x and 495 more; skip-worktree "two\nlines"; rebase in progress`
	if got := SummariseWork(items); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
