package list

import (
	"slices"
	"testing"

	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/project"
)

func TestPullRequestsThatNeedWorkComeFirst(t *testing.T) {
	row := func(key string, pr *cache.Summary) Row {
		return Row{Report: project.Report{Key: key}, Hosted: Hosted{PR: pr}}
	}
	rows := []Row{
		row("A-1", nil),
		row("A-2", &cache.Summary{State: forge.Closed, Checks: forge.Failed}),
		row("A-3", &cache.Summary{State: forge.Open, Checks: forge.Failed}),
		row("A-4", &cache.Summary{State: forge.Open, Checks: forge.Pending}),
		row("A-5", &cache.Summary{State: forge.Draft, Review: forge.ChangesRequested}),
	}
	sortRows(rows)
	var keys []string
	for _, r := range rows {
		keys = append(keys, r.Key)
	}
	if want := []string{"A-3", "A-5", "A-1", "A-2", "A-4"}; !slices.Equal(keys, want) {
		t.Errorf("got %v, want %v", keys, want)
	}
}
