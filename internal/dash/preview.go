package dash

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/list"
)

// A pane is read often while its text changes, and seldom once it rests.
const (
	briskRead = 500 * time.Millisecond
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

func subjectOf(row list.Row, wantDiff bool) subject {
	if wantDiff || !row.HasScreen() {
		return subject{row.ID(), true, valueOf(row.Commit).ID + valueOf(row.Base) + changesCell(row).Render(false)}
	}
	return subject{row.ID(), false, string(valueOf(row.Agent).State)}
}

func (s subject) sameAs(other subject) bool { return s.id == other.id && s.diff == other.diff }

// content is a subject's text at one moment.
type content struct {
	of    subject
	lines []string
	err   error
}

// preview is the lower half of the dashboard.
type preview struct {
	content
	// scroll counts lines from the end of a pane, and from the start of a diff.
	scroll int
	// followed is being read until stop.
	followed subject
	stop     context.CancelFunc
}

// follow turns to another subject, and sends its content whenever that differs.
func (p *preview) follow(ctx context.Context, f *feed, of subject) {
	if p.stop != nil {
		p.stop()
	}
	ctx, p.stop = context.WithCancel(ctx)
	p.followed = of
	f.running.Go(func() {
		var last content
		for pace := briskRead; ; {
			began := time.Now()
			now := read(ctx, f.overview, of)
			pace = min(2*pace, slowRead)
			if ctx.Err() == nil && (last.of != of || !slices.Equal(now.lines, last.lines) || fmt.Sprint(now.err) != fmt.Sprint(last.err)) {
				last = now
				pace = briskRead
				f.send(now)
			}
			if of.diff {
				pace = max(slowRead, pause(time.Since(began))/2)
			}
			if run.Pause(ctx, pace) != nil {
				return
			}
		}
	})
}

func read(ctx context.Context, o *list.Overview, of subject) content {
	c := content{of: of}
	rows, _ := o.Rows()
	n := slices.IndexFunc(rows, func(r list.Row) bool { return r.ID() == of.id })
	switch {
	case n < 0:
	case of.diff:
		c.lines, c.err = rows[n].Diff(ctx)
	default:
		c.lines, c.err = o.Screen(ctx, rows[n], paneLines)
	}
	return c
}

// take shows newly read content, unless the preview has turned to another subject since the read began.
func (p *preview) take(c content) {
	if c.of != p.followed {
		return
	}
	if !c.of.sameAs(p.of) {
		p.scroll = 0
	}
	p.content = c
}

// page scrolls by lines, downwards if that is positive.
func (p *preview) page(lines int) {
	if !p.of.diff {
		lines = -lines
	}
	p.scroll += lines
}

func (p *preview) view(wanted subject, width, height int) []ui.Line {
	switch {
	case !wanted.sameAs(p.of):
		return nil
	case p.err != nil:
		return []ui.Line{ui.Text(ui.Red, " "+flat(p.err.Error()))}
	case len(p.lines) == 0 && p.of.diff:
		return []ui.Line{ui.Text(ui.Dim, " No changes")}
	}
	lines := p.lines
	if !p.of.diff {
		lines = fitPane(lines, max(1, width-1))
	}
	hidden := max(0, len(lines)-height)
	p.scroll = max(0, min(p.scroll, hidden))
	from := hidden - p.scroll
	if p.of.diff {
		from = p.scroll
	}
	var view []ui.Line
	for _, line := range lines[from:min(from+height, len(lines))] {
		var style ui.Style
		if p.of.diff {
			style = diffStyle(line)
		}
		view = append(view, ui.Text(style, " "+untabbed(line)))
	}
	return view
}

// fitPane wraps the lines of a wider pane, since the end of one may be the very
// command that an agent asks to run. It cuts off only the rest of a rule or a frame.
func fitPane(lines []string, width int) (fitted []string) {
	for _, line := range lines {
		line = ui.Clean(untabbed(line))
		if strings.Trim(ansi.TruncateLeft(line, width, ""), frameCharacters) == "" {
			line = ansi.Truncate(line, width, "")
		}
		fitted = append(fitted, strings.Split(ansi.Hardwrap(line, width, true), "\n")...)
	}
	return fitted
}

const frameCharacters = " ─━═╌│┃╮╯┐┘▀▄"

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
