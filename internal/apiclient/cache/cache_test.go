package cache

import (
	"testing"

	"github.com/iterative-works/iw/internal/forge"
)

func TestLabel(t *testing.T) {
	t.Parallel()
	for want, pull := range map[string]Summary{
		"":            {},
		"#7 open":     {Number: 7, State: forge.Open},
		"#7 merged":   {Number: 7, State: forge.Merged, Checks: forge.Failed},
		"#7 draft":    {Number: 7, State: forge.Draft, Checks: forge.Passed},
		"#7 failed":   {Number: 7, State: forge.Open, Checks: forge.Failed, Review: forge.Approved},
		"#7 conflict": {Number: 7, State: forge.Open, Checks: forge.Passed, Obstacle: forge.Conflict},
		"#7 changes":  {Number: 7, State: forge.Open, Checks: forge.Pending, Review: forge.ChangesRequested},
		"#7 stalled":  {Number: 7, State: forge.Open, Checks: forge.Pending, Obstacle: forge.ChecksStalled},
		"#7 approved": {Number: 7, State: forge.Open, Checks: forge.Passed, Review: forge.Approved},
	} {
		if got := pull.Label(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
