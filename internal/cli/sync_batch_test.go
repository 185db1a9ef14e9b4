package cli

import (
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/project"
)

func TestParentsComeFirstAndACircleIsCut(t *testing.T) {
	t.Parallel()
	bases := map[string]string{"a": "c", "b": "main", "c": "b", "x": "y", "y": "x"}
	var issues []*project.Checkout
	for _, branch := range []string{"a", "b", "c", "x", "y"} {
		issues = append(issues, &project.Checkout{Worktree: git.Worktree{Branch: branch}})
	}
	var got []string
	for _, next := range parentsFirst(issues, func(c *project.Checkout) string { return git.Heads + bases[c.Branch] }) {
		word := next.issue.Branch
		if next.parent != nil {
			word += "<" + next.parent.issue.Branch
		}
		got = append(got, word)
	}
	if order := strings.Join(got, " "); order != "b c<b a<c y x<y" {
		t.Error(order)
	}
}
