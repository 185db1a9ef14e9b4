package wording

import (
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/tracker"
	"github.com/iterative-works/iw/internal/work/issues"
)

func TestIssuePage(t *testing.T) {
	rule := strings.Repeat("━", 40)
	head := rule + "\n12: Totals\n" + rule + "\n\nStatus:     open\nAssignee:   None"
	const description = "\n\nDescription:\n  One\n  \n  Two"
	report := issues.Report{ID: "12", Title: "Totals", Status: "open", Description: new("One\n\nTwo\n")}
	if page := issuePage(report); page != head+description {
		t.Errorf("got\n%s", page)
	}
	report.Blockers = []tracker.Blocker{{Key: "SHOP-3", Title: "Rates"}}
	if page := issuePage(report); page != head+"\nBlocked by: SHOP-3: Rates"+description {
		t.Errorf("with a blocker, got\n%s", page)
	}
}
