package cli

import (
	"strings"
	"testing"
)

func TestOnlyNearCommandsAreSuggested(t *testing.T) {
	for typed, want := range map[string]string{
		"cd": "", "go": "", "x": "", "up": "", "help-me": "", "stop": "", strings.Repeat("s", 100_000): "",
		"mr": "rm", "lsit": "list", "satrt": "start", "Open": "open", "stat": "start status", "complteoin": "completion",
	} {
		root := Tree()
		_, _, unknown := root.Find([]string{typed})
		_, suggested, _ := strings.Cut(withNearCommands(root, unknown).Error(), "Did you mean this?")
		if got := strings.Join(strings.Fields(suggested), " "); got != want {
			t.Errorf("%.20s suggests %q, want %q", typed, got, want)
		}
	}
}
