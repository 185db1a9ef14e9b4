package wording

import (
	"slices"
	"testing"

	checks "github.com/iterative-works/iw/doctor"
)

func TestATerminalIsSparedOnlyTheCapabilities(t *testing.T) {
	all := []checks.Result{{Name: "tmux"}, {Name: "Capabilities"}, {Name: "Leftovers"}}
	shown := forPeople(checks.Report{Checks: all}).Checks
	if !slices.Equal(shown, []checks.Result{{Name: "tmux"}, {Name: "Leftovers"}}) || all[1].Name != "Capabilities" {
		t.Errorf("got %+v of %+v", shown, all)
	}
}
