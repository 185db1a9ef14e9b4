package dash

import (
	"context"
	"slices"

	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/issues"
)

// IssueTable is what iw issue list prints: a line of titles, then a line for each issue.
func IssueTable(entries []issues.Entry, width int) []ui.Line {
	columns := []ui.Column{{Title: "KEY", Worth: 4}, {Title: "STATUS", Worth: 1}, {Title: "WORKTREE", Worth: 3}, {Title: "TITLE", Worth: 2, Narrowest: 20}}
	blockedBy := ui.Column{Title: "BLOCKED BY", Worth: 3, Narrowest: 10}
	for _, entry := range entries {
		blockedBy.Cells = append(blockedBy.Cells, ui.Text(ui.Yellow, entry.BlockedBy()))
		var started ui.Line
		if entry.Started {
			started = ui.Text(ui.Green, "started")
		}
		for n, cell := range []ui.Line{ui.Text(ui.Bold, entry.Key), ui.Text(ui.Dim, entry.Status), started, ui.Text("", entry.Title)} {
			columns[n].Cells = append(columns[n].Cells, cell)
		}
	}
	if slices.ContainsFunc(entries, func(entry issues.Entry) bool { return len(entry.Blockers) > 0 }) {
		columns = slices.Insert(columns, 3, blockedBy)
	}
	return ui.Table(columns, width)
}

// PickIssue lets the user choose one of the tracker's issues. Its Key is empty if they chose none.
func PickIssue(ctx context.Context, console *ui.Console, entries []issues.Entry) (issues.Entry, error) {
	choices := &issueList{all: entries, shown: entries}
	p := newPicker("start", choices)
	ctx, stop := untilHangUp(ctx)
	defer stop()
	if err := runProgram(newProgram(ctx, console, p)); err != nil || !p.picked {
		return issues.Entry{}, err
	}
	return choices.shown[choices.cursor], nil
}

// issueList is the tracker's issues, which may have no worktree yet, with a filter and a cursor.
type issueList struct {
	all, shown []issues.Entry
	cursor     int
}

func (l *issueList) reload() {}

func (l *issueList) count() (shown, all int) { return len(l.shown), len(l.all) }

func (l *issueList) move(by int) { l.cursor = max(0, min(l.cursor+by, len(l.shown)-1)) }

func (l *issueList) search(query string) {
	l.shown = ranked(l.all, func(entry issues.Entry) (int, bool) {
		return score(query, []string{entry.Key}, entry.Title+"\n"+entry.Status)
	})
	l.cursor = 0
}

func (l *issueList) view(width, height int) []ui.Line {
	if len(l.shown) == 0 {
		return nothingMatches()
	}
	top := max(0, l.cursor-max(1, height-1)+1)
	return scrolled(IssueTable(l.shown, width-margin), top, height, l.cursor, false)
}
