package dash

import (
	"slices"
	"strconv"
	"time"

	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/list"
)

// rowList is the overview's rows with a filter and a cursor. The cursor stays with its
// issue when rows change places, so that a key never acts on another.
type rowList struct {
	overview    *list.Overview
	all, shown  []list.Row
	troubles    []error
	query       string
	cursor, top int
	// numbered shows the digits that jump to the first rows.
	numbered bool
}

func newList(o *list.Overview) rowList {
	l := rowList{overview: o}
	l.reload()
	return l
}

func (l *rowList) reload() {
	before, had := l.selected()
	// The first order is made before git has answered, and may change. The cursor then stays at the top, so
	// that it does not follow a merged issue to the bottom.
	had = had && (l.cursor > 0 || !before.Inspected().IsZero())
	l.all, l.troubles = l.overview.Rows()
	l.shown = filter(l.all, l.query)
	if n := slices.IndexFunc(l.shown, func(r list.Row) bool { return had && r.ID() == before.ID() }); n >= 0 {
		l.cursor = n
	}
	l.move(0)
}

func (l *rowList) search(query string) {
	switch query {
	case l.query:
	case "":
		l.query = ""
		l.reload()
	default:
		l.query = query
		l.shown = filter(l.all, query)
		l.cursor = 0
	}
}

func (l *rowList) selected() (list.Row, bool) {
	if l.cursor >= len(l.shown) {
		return list.Row{}, false
	}
	return l.shown[l.cursor], true
}

func (l *rowList) move(by int) { l.cursor = max(0, min(l.cursor+by, len(l.shown)-1)) }

func (l *rowList) count() (shown, all int) { return len(l.shown), len(l.all) }

// steer handles the keys that move the cursor even while text is being typed.
func steer(c choices, key string) (handled bool) {
	switch key {
	case "up", "ctrl+p":
		c.move(-1)
	case "down", "ctrl+n":
		c.move(1)
	default:
		return false
	}
	return true
}

// view is the titles and up to height-1 rows, scrolled to the cursor.
func (l *rowList) view(width, height int) []ui.Line {
	switch {
	case len(l.all) == 0:
		return []ui.Line{nil, ui.Text(ui.Dim, "  No worktrees yet")}
	case len(l.shown) == 0:
		return nothingMatches()
	}
	room := max(1, height-1)
	l.top = max(0, min(l.top, l.cursor, len(l.shown)-room), l.cursor-room+1)
	lines := table(l.shown, l.overview.All, width-margin, time.Now(), l.cursor)
	return scrolled(lines, l.top, height, l.cursor, l.numbered)
}

func nothingMatches() []ui.Line { return []ui.Line{nil, ui.Text(ui.Dim, "  Nothing matches")} }

// margin is the room for the pointer and the row's number.
const margin = 3

// scrolled is a table's titles and its rows from top on, with a pointer at the cursor.
func scrolled(table []ui.Line, top, height, cursor int, numbered bool) []ui.Line {
	rows := table[1:]
	view := []ui.Line{ui.Join("", ui.Line{}.Fit(margin), table[0])}
	for n := top; n < min(len(rows), top+max(1, height-1)); n++ {
		var pointer, number ui.Line
		if n == cursor {
			pointer = ui.Text(ui.Bold+";"+ui.Cyan, ">")
		}
		if numbered && n < 9 {
			number = ui.Text(ui.Dim, strconv.Itoa(n+1))
		}
		view = append(view, ui.Join("", pointer.Fit(1), number.Fit(margin-1), rows[n]))
	}
	return view
}
