package dash

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/iterative-works/iw/internal/ui"
)

// screen is the terminal's size.
type screen struct{ width, height int }

// render puts body at the top and foot at the bottom. Bubble Tea takes the
// colours out again under NO_COLOR.
func (s screen) render(body, foot []ui.Line) tea.View {
	foot = foot[:min(len(foot), s.height)]
	lines := make([]ui.Line, s.height-len(foot), s.height)
	copy(lines, body)
	text := make([]string, s.height)
	for n, line := range append(lines, foot...) {
		text[n] = line.Cut(s.width).Render(true)
	}
	view := tea.NewView(strings.Join(text, "\n"))
	view.AltScreen = true
	return view
}

// spread puts left and right at the two ends of a line, or drops right.
func (s screen) spread(left, right ui.Line, fill string) ui.Line {
	if left.Width()+right.Width() >= s.width {
		right = nil
	}
	return ui.Join("", left, ui.Text(ui.Dim, strings.Repeat(fill, max(0, s.width-left.Width()-right.Width()))), right)
}

// hints shows as many pairs of a key and its meaning as fit, and always the last.
func (s screen) hints(pairs ...string) ui.Line {
	pair := func(n int) ui.Line { return ui.Join(" ", ui.Text(ui.Cyan, pairs[n]), ui.Text(ui.Dim, pairs[n+1])) }
	var line ui.Line
	last := pair(len(pairs) - 2)
	for n := 0; n < len(pairs)-2 && ui.Join("  ", line, pair(n), last).Width() < s.width; n += 2 {
		line = ui.Join("  ", line, pair(n))
	}
	return ui.Join("", ui.Text("", " "), ui.Join("  ", line, last))
}
