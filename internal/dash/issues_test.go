package dash

import (
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/tracker"
	"github.com/iterative-works/iw/internal/work/issues"
)

func TestTheColumnOfBlockersShowsOnlyWhenThereAreAny(t *testing.T) {
	free := issues.Entry{Key: "SHOP-1", Status: "open", Title: "Rates"}
	blocked := issues.Entry{Key: "SHOP-2", Status: "open", Title: "Totals", Blockers: []tracker.Blocker{{Key: "SHOP-1"}, {Key: "acme/web#7"}}}
	lines := IssueTable([]issues.Entry{free, blocked}, 80)
	if head, last := lines[0].Render(false), lines[2].Render(false); !strings.Contains(head, "BLOCKED BY") || !strings.Contains(last, "SHOP-1, acme/web#7  Totals") {
		t.Errorf("got\n%s\n%s", head, last)
	}
	if head := IssueTable([]issues.Entry{free}, 80)[0].Render(false); strings.Contains(head, "BLOCKED BY") {
		t.Errorf("got %s", head)
	}
}
