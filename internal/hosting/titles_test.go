package hosting

import (
	"context"
	"testing"

	"github.com/iterative-works/iw/internal/project/projecttest"
	"github.com/iterative-works/iw/internal/tracker"
)

type movedIssue struct{ tracker.Tracker }

func (movedIssue) Issue(context.Context, string) (tracker.Issue, error) {
	return tracker.Issue{Key: "NEW-7", Title: "Totals"}, nil
}

func TestAMovedIssueKeepsItsTitleUnderTheOldKey(t *testing.T) {
	p := projecttest.New(t, "").Project()
	if _, err := (titleCache{Tracker: movedIssue{}, project: p}).Issue(t.Context(), "OLD-1"); err != nil {
		t.Fatal(err)
	}
	if untitled := Untitled(p, []string{"OLD-1", "NEW-7", "OLD-2"}); len(untitled) != 1 || untitled[0] != "OLD-2" {
		t.Errorf("these have no title: %q", untitled)
	}
}
