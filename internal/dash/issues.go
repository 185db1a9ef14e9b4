package dash

import (
	"context"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/issues"
)

// IssueTable is what iw issue list prints: a line of titles, then a line for each issue.
func IssueTable(entries []issues.Entry, width int) []ui.Line {
	columns := []ui.Column{{Title: "KEY", Worth: 4}, {Title: "STATUS", Worth: 1}, {Title: "WORKTREE", Worth: 3}, {Title: "TITLE", Worth: 2, Narrowest: 20}}
	for _, entry := range entries {
		var started ui.Line
		if entry.Started {
			started = ui.Text(ui.Green, "started")
		}
		for n, cell := range []ui.Line{ui.Text(ui.Bold, entry.Key), ui.Text(ui.Dim, entry.Status), started, ui.Text("", entry.Title)} {
			columns[n].Cells = append(columns[n].Cells, cell)
		}
	}
	return ui.Table(columns, width)
}

// PickIssue lets the user choose one of the tracker's issues. Its Key is empty if they chose none.
func PickIssue(ctx context.Context, console *ui.Console, entries []issues.Entry) (issues.Entry, error) {
	p := &issuePicker{all: entries, shown: entries, query: field{label: " Start:"}}
	ctx, stop := untilHangUp(ctx)
	defer stop()
	err := runProgram(newProgram(ctx, console, p))
	return p.picked, err
}

// issuePicker is the picker for issues that may have no worktree yet.
type issuePicker struct {
	screen
	all, shown []issues.Entry
	query      field
	cursor     int
	picked     issues.Entry
}

func (p *issuePicker) Init() tea.Cmd { return nil }

func (p *issuePicker) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	before := p.query.String()
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		p.screen = screen{msg.Width, msg.Height}
	case tea.KeyPressMsg:
		switch key := msg.String(); {
		case p.picked.Key != "":
			return p, nil
		case key == "enter" && len(p.shown) > 0:
			p.picked = p.shown[p.cursor]
			return p, tea.Quit
		case key == "esc" || key == "ctrl+c":
			return p, tea.Quit
		case key == "up" || key == "ctrl+p":
			p.cursor = max(0, p.cursor-1)
		case key == "down" || key == "ctrl+n":
			p.cursor = max(0, min(p.cursor+1, len(p.shown)-1))
		}
	}
	p.query.edit(msg)
	if query := p.query.String(); query != before {
		p.shown = filterIssues(p.all, query)
		p.cursor = 0
	}
	return p, nil
}

func filterIssues(entries []issues.Entry, query string) []issues.Entry {
	scores := map[string]int{}
	entries = slices.DeleteFunc(slices.Clone(entries), func(entry issues.Entry) bool {
		total, ok := score(query, []string{entry.Key}, entry.Title+"\n"+entry.Status)
		scores[entry.Key] = total
		return !ok
	})
	slices.SortStableFunc(entries, func(a, b issues.Entry) int { return scores[b.Key] - scores[a.Key] })
	return entries
}

func (p *issuePicker) View() tea.View {
	const margin, frame = 3, 3
	query, column := p.query.view(p.width)
	lines := IssueTable(p.shown, p.width-margin)
	if len(p.shown) == 0 {
		lines[0] = ui.Text(ui.Dim, "Nothing matches")
	}
	body := []ui.Line{
		p.spread(query, ui.Text(ui.Dim, fmt.Sprintf("%d/%d ", len(p.shown), len(p.all))), " "),
		ui.Join("", ui.Line{}.Fit(margin), lines[0]),
	}
	for n := max(0, p.cursor-max(1, p.height-frame)+1); n < len(p.shown); n++ {
		var pointer ui.Line
		if n == p.cursor {
			pointer = ui.Text(ui.Bold+";"+ui.Cyan, ">")
		}
		body = append(body, ui.Join("", pointer.Fit(margin), lines[n+1]))
	}
	view := p.render(body, []ui.Line{p.hints("enter", "start", "↑↓", "move", "esc", "cancel")})
	view.Cursor = tea.NewCursor(column, 0)
	return view
}
