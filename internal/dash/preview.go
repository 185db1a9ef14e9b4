package dash

import (
	"context"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work"
)

// A pane is read often while its text changes, and seldom once it rests.
const (
	briskRead = 400 * time.Millisecond
	slowRead  = 4 * time.Second
	paneLines = 200
)

// subject is what a preview is of. When it changes, the preview is read again at once.
type subject struct {
	id   string
	diff bool
	// version changes when the content probably has.
	version string
}

// preview is the lower half of the dashboard. One read is under way at most.
type preview struct {
	of      subject
	lines   []string
	err     error
	loading bool
	// scroll counts lines from the end of a pane, and from the start of a diff.
	scroll int
	pace   time.Duration
	// reads numbers them, so that only the latest one's timer counts.
	reads int
}

type (
	previewRead struct {
		of    subject
		lines []string
		err   error
	}
	previewDue struct{ read int }
)

func subjectOf(row work.Row, wantDiff bool) subject {
	if wantDiff || !row.HasScreen() {
		return subject{row.ID(), true, row.Inspected().String()}
	}
	return subject{row.ID(), false, string(valueOf(row.Agent).State)}
}

func (s subject) sameAs(other subject) bool { return s.id == other.id && s.diff == other.diff }

func (p *preview) read(ctx context.Context, board *work.Board, row work.Row, of subject) tea.Cmd {
	if p.loading {
		return nil
	}
	p.loading = true
	return func() tea.Msg {
		result := previewRead{of: of}
		if of.diff {
			result.lines, result.err = row.Diff(ctx)
		} else {
			result.lines, result.err = board.Screen(ctx, row, paneLines)
		}
		return result
	}
}

// take keeps a read's result, and sets the timer for a pane's next.
func (p *preview) take(result previewRead) tea.Cmd {
	if !result.of.sameAs(p.of) {
		p.scroll = 0
	}
	p.pace = min(2*p.pace, slowRead)
	if result.of != p.of || !slices.Equal(result.lines, p.lines) {
		p.pace = briskRead
	}
	p.of, p.lines, p.err, p.loading = result.of, result.lines, result.err, false
	if p.reads++; p.of.diff {
		return nil
	}
	due := previewDue{p.reads}
	return tea.Tick(p.pace, func(time.Time) tea.Msg { return due })
}

// page scrolls by lines, downwards if that is positive.
func (p *preview) page(lines int) {
	if !p.of.diff {
		lines = -lines
	}
	p.scroll += lines
}

func (p *preview) view(wanted subject, height int) []ui.Line {
	switch {
	case !wanted.sameAs(p.of):
		return nil
	case p.err != nil:
		return []ui.Line{ui.Text(ui.Red, " "+flat(p.err.Error()))}
	case len(p.lines) == 0 && p.of.diff:
		return []ui.Line{ui.Text(ui.Dim, " No changes")}
	}
	hidden := max(0, len(p.lines)-height)
	p.scroll = max(0, min(p.scroll, hidden))
	from := hidden - p.scroll
	if p.of.diff {
		from = p.scroll
	}
	var view []ui.Line
	for _, line := range p.lines[from:min(from+height, len(p.lines))] {
		var style ui.Style
		if p.of.diff {
			style = diffStyle(line)
		}
		view = append(view, ui.Text(style, " "+untabbed(line)))
	}
	return view
}

func diffStyle(line string) ui.Style {
	for _, kind := range []struct {
		prefix string
		style  ui.Style
	}{
		{"diff ", ui.Bold}, {"index ", ui.Dim}, {"+++ ", ui.Dim}, {"--- ", ui.Dim},
		{"+", ui.Green}, {"-", ui.Red}, {"@@", ui.Cyan}, {"??", ui.Cyan},
	} {
		if strings.HasPrefix(line, kind.prefix) {
			return kind.style
		}
	}
	return ""
}
