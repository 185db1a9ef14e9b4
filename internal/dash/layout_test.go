package dash

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/list"
)

const longTitle = "Totals are a cent off with a coupon"

// busyRow has something in most columns.
func busyRow(pr cache.Summary) list.Row {
	var r list.Row
	r.Key = "SHOP-142"
	r.Branch = new(r.Key)
	r.Title = new(longTitle)
	r.PR = &pr
	r.Setup = new(hooks.SetupFailed)
	r.Ports = map[string]int{"web": 20412}
	r.Workspace = &project.WorkspaceReport{Open: new(false)}
	r.Git = &project.GitReport{Ahead: new(12), Behind: new(30)}
	r.Changes = &list.Changes{Staged: 1, Modified: 2, Untracked: 3}
	r.Commit = &list.CommitReport{Subject: "Reproduce the rounding error", Time: pr.AsOf}
	return r
}

func TestTitleOutlastsLesserColumns(t *testing.T) {
	now := time.Now()
	row := busyRow(cache.Summary{Number: 309, State: forge.Open, Checks: forge.Failed, Review: forge.ChangesRequested, AsOf: now})
	for width, title := range map[int]string{64: longTitle[:15], 80: longTitle[:19], 120: longTitle} {
		line := Table([]list.Row{row}, false, width, now)[1].Render(false)
		if !strings.Contains(line, title) || !strings.Contains(line, "#309 failed changes") {
			t.Errorf("%d columns: %s", width, line)
		}
	}
}

func TestPullCell(t *testing.T) {
	now := time.Now()
	for want, pr := range map[string]cache.Summary{
		"#0 passed":          {Checks: forge.Passed, Review: forge.NoReview, AsOf: now.Add(-time.Minute)},
		"#0 passed 5m":       {Checks: forge.Passed, Review: forge.NoReview, AsOf: now.Add(-5 * time.Minute)},
		"#0 conflict":        {Checks: forge.Pending, Obstacle: forge.Conflict, AsOf: now},
		"#0 approved":        {Checks: forge.Passed, Review: forge.Approved, AsOf: now},
		"#0 failed approved": {Checks: forge.Failed, Review: forge.Approved, AsOf: now},
	} {
		pr.State = forge.Open
		if got := pullCell(busyRow(pr), now).Render(false); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAWidePaneLosesOnlyItsFrames(t *testing.T) {
	got := fitPane([]string{"────────────", "│ yes      │", "", "ls; rm -r x"}, 8)
	if want := []string{"────────", "│ yes   ", "", "ls; rm -", "r x"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
