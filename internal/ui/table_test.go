package ui

import (
	"strings"
	"testing"
)

func TestTableKeepsWhatIsWorthMost(t *testing.T) {
	column := func(title, cell string, worth, narrowest int) Column {
		return Column{Title: title, Cells: []Line{Text("", cell)}, Worth: worth, Narrowest: narrowest}
	}
	columns := []Column{column("K", "key", 3, 0), column("E", "", 9, 0), column("S", "spare", 0, 0), column("W", "漢字漢字", 1, 4)}
	for width, want := range map[int]string{20: "key  spare  漢字漢字", 19: "key  漢字漢字", 11: "key  漢字…", 9: "key  漢…", 8: "key", 2: "k…"} {
		if got := Table(columns, width)[1]; strings.TrimRight(got.Render(false), " ") != want || got.Width() > width {
			t.Errorf("within %d: %q, want %q", width, got.Render(false), want)
		}
	}
}
