package dash

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/list"
	"github.com/iterative-works/iw/port"
)

func (d *dashboard) View() tea.View {
	if d.help {
		return d.render(helpLines(), []ui.Line{d.hints("any key", "back")})
	}
	foot, column := d.foot()
	body := []ui.Line{d.head()}
	// The table takes up to three fifths of the height, or all of it if there is too little room for a preview.
	const sliver = 9
	// Blank lines part the sections only while they cost the table no row.
	var air []ui.Line
	if d.height >= 20 && len(d.list.all) < (d.height-4)*3/5 {
		air = []ui.Line{nil}
	}
	body = append(body, air...)
	room := d.height - len(body) - len(foot) - len(air)
	row, selected := d.list.selected()
	if !selected || room < sliver {
		body = append(body, d.list.view(d.width, room)...)
	} else {
		body = append(body, d.list.view(d.width, room*3/5)...)
		wanted := subjectOf(row, d.wantDiff)
		body = append(append(body, air...), d.divider(row, wanted))
		body = append(body, d.preview.view(wanted, d.width, d.height-len(body)-len(foot))...)
	}
	view := d.render(body, foot)
	if d.input != nil {
		view.Cursor = tea.NewCursor(column, d.height-1)
	}
	return view
}

func (d *dashboard) head() ui.Line {
	agents := map[port.AgentState]int{}
	failed := 0
	for _, row := range d.list.all {
		agents[valueOf(row.Agent).State]++
		if row.SetupFailed() {
			failed++
		}
	}
	parts := []ui.Line{ui.Text(ui.Bold+";"+ui.Cyan, " "+d.feed.overview.Title())}
	for _, state := range []port.AgentState{port.Blocked, port.Working, port.Idle} {
		parts = append(parts, counted(stateStyle(state), "%d "+string(state), agents[state]))
	}
	parts = append(parts, counted(ui.Red, "%d setup failed", failed))
	position := fmt.Sprintf("%d/%d  %s ", min(d.list.cursor+1, len(d.list.shown)), len(d.list.shown), d.feed.overview.Backend.Describe().Name)
	var query ui.Line
	if d.list.query != "" {
		query = ui.Text(ui.Cyan, "/"+d.list.query)
	}
	return d.spread(ui.Join("  ", append(parts, query)...), ui.Text(ui.Dim, position), " ")
}

func (d *dashboard) divider(row list.Row, showing subject) ui.Line {
	title := "pane"
	other := " tab: diff ─"
	switch {
	case showing.diff && !row.HasScreen():
		title = "diff"
		other = ""
	case showing.diff:
		title = "diff"
		other = " tab: pane ─"
	case row.Agent != nil:
		title = row.Agent.Kind
	}
	if showing.diff && row.Base != nil {
		title += " from " + *row.Base
	}
	return d.spread(ui.Join(" ", ui.Text(ui.Dim, "─"), ui.Text(ui.Bold, row.Key), ui.Text("", title+" ")), ui.Text(ui.Dim, other), "─")
}

// foot is what went wrong or was done, then the keys or the line being typed.
func (d *dashboard) foot() (lines []ui.Line, cursor int) {
	row, _ := d.list.selected()
	switch {
	case d.outcome.err != nil:
		failed := fault.From(d.outcome.err)
		lines = append(d.wrapped(ui.Red, failed.Message), d.wrapped("", failed.Hint)...)
	case d.outcome.done != "":
		lines = d.wrapped(ui.Green, d.outcome.done)
	case hasMenu(row):
		lines = d.wrapped(ui.Bold, questionOf(row).Text)
	case len(d.list.troubles) > 0:
		lines = d.wrapped(ui.Yellow, d.list.troubles[0].Error())
	}
	last := d.hints("enter", "jump", "/", "filter", "n", "start", "s", "send", "C", "close", "X", "remove", "u", "undo", "q", "quit", "?", "help")
	if hasMenu(row) {
		last = d.hints("Y", "yes, once", "N", "no", "a", "choose", "s", "send", "enter", "jump", "q", "quit", "?", "help")
	}
	if d.input != nil {
		last, cursor = d.input.view(d.width)
	}
	return append(lines[:min(len(lines), d.height/3)], last), cursor
}

func (d *dashboard) wrapped(style ui.Style, text string) (lines []ui.Line) {
	for line := range strings.Lines(ansi.Wrap(ui.Clean(flat(text)), max(1, d.width-2), "")) {
		lines = append(lines, ui.Text(style, " "+strings.TrimSpace(line)))
	}
	return lines
}

// helpLines must fit a screen of 60 columns and 15 rows.
func helpLines() (lines []ui.Line) {
	for _, entry := range [][2]string{
		{"↑ ↓ j k g G", "select an issue"},
		{"enter 1-9", "jump to its workspace"},
		{"/", "filter; esc clears"},
		{"tab d", "preview its pane or its diff"},
		{"pgup pgdn", "scroll the preview"},
		{"n", "start an issue, by its key or a sentence"},
		{"s", "send its agent a message"},
		{"Y N a", "answer its question: yes, no, a number"},
		{"C X", "close its workspace; remove its worktree"},
		{"u", "undo the latest removal"},
		{"r", "ask git about every row now"},
		{"q esc", "quit"},
		{"+ ~ ? !", "staged, modified, untracked, conflicted"},
		{"* ↑ ↓", "you are here; commits ahead, behind"},
	} {
		lines = append(lines, ui.Join("", ui.Text(ui.Cyan, " "+entry[0]).Fit(15), ui.Text("", entry[1])))
	}
	return lines
}
