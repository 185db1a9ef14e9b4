package wording

import (
	"slices"
	"testing"

	checks "github.com/iterative-works/iw/doctor"
)

func TestATerminalIsSparedOnlyTheQuietResults(t *testing.T) {
	all := []checks.Result{{Name: "tmux"}, {Name: "Capabilities", Quiet: true}, {Name: "Leftovers"}}
	shown := forPeople(checks.Report{Checks: all}).Checks
	if !slices.Equal(shown, []checks.Result{{Name: "tmux"}, {Name: "Leftovers"}}) || all[1].Name != "Capabilities" {
		t.Errorf("got %+v of %+v", shown, all)
	}
}
