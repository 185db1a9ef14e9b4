package dash

import (
	"context"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/list"
)

// dashboard is the model of iw dash.
type dashboard struct {
	screen
	ctx     context.Context
	console *ui.Console
	feed    *feed
	list    rowList
	preview preview
	// wantDiff shows the diff even of an issue that has a pane.
	wantDiff, help bool
	// input has the keyboard while it is set. Enter gives its text to submit,
	// which is nil for the filter.
	input  *field
	submit func(text string) tea.Cmd
	// submitted comes back as the input if its action fails, so that no text is lost.
	submitted *field
	// acting is set from an action's key until its outcome, which shows until the next key.
	acting  bool
	outcome outcome
	// undoIn is the last row removed here. Its repository is the one whose latest removal u undoes.
	undoIn list.Row
}

func newDashboard(ctx context.Context, console *ui.Console, f *feed) *dashboard {
	rows := newList(f.overview)
	rows.numbered = true
	return &dashboard{ctx: ctx, console: console, feed: f, list: rows}
}

func (d *dashboard) Init() tea.Cmd { return nil }

func (d *dashboard) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	reread := false
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		d.screen = screen{msg.Width, msg.Height}
	case overviewChanged:
		d.list.reload()
	case content:
		d.preview.take(msg)
	case outcome:
		d.outcome = msg
		d.acting = false
		reread = true
		if msg.leave {
			return d, tea.Quit
		}
		if msg.err != nil && d.input == nil {
			d.input = d.submitted
		}
		d.submitted = nil
		nudge(d.feed.refresh)
	case tea.PasteMsg:
		d.typed(msg)
	case tea.KeyPressMsg:
		cmd = d.pressed(msg)
	}
	if row, ok := d.list.selected(); ok {
		d.feed.selected.Store(row.ID())
		if wanted := subjectOf(row, d.wantDiff); reread || wanted != d.preview.followed {
			d.preview.follow(d.ctx, d.feed, wanted)
		}
	}
	return d, cmd
}

func (d *dashboard) pressed(msg tea.KeyPressMsg) tea.Cmd {
	d.outcome = outcome{}
	key := msg.String()
	switch {
	case key == "ctrl+z":
		return tea.Suspend
	case d.input == nil && key == "ctrl+c":
		return tea.Quit
	case d.help:
		d.help = false
	case d.input == nil:
		return d.command(key)
	case key == "esc" || key == "ctrl+c":
		d.input = nil
		if d.submit == nil {
			d.list.search("")
		}
	case key == "enter":
		input := d.input
		d.input = nil
		if d.submit != nil && strings.TrimSpace(input.String()) != "" {
			d.submitted = input
			return d.submit(input.String())
		}
	case d.submit != nil || !steer(&d.list, key):
		d.typed(msg)
	}
	return nil
}

func (d *dashboard) typed(msg tea.Msg) {
	if d.input == nil {
		return
	}
	d.input.edit(msg)
	if d.submit == nil {
		d.list.search(d.input.String())
	}
}

// command handles a key while nothing is being typed. Keys that answer, or take
// something away, are capitals, which stray typing seldom has.
func (d *dashboard) command(key string) tea.Cmd {
	row, found := d.list.selected()
	switch key {
	case "q":
		return tea.Quit
	case "esc":
		if d.list.query == "" {
			return tea.Quit
		}
		d.list.search("")
	case "?":
		d.help = true
	case "k":
		d.list.move(-1)
	case "j":
		d.list.move(1)
	case "g", "home":
		d.list.move(-len(d.list.shown))
	case "G", "end":
		d.list.move(len(d.list.shown))
	case "pgup", "ctrl+u":
		d.preview.page(-max(1, d.height/4))
	case "pgdown", "ctrl+d":
		d.preview.page(max(1, d.height/4))
	case "tab", "d":
		d.wantDiff = !d.wantDiff
	case "r":
		d.feed.everything.Store(true)
		nudge(d.feed.refresh)
	case "/":
		d.input = &field{label: " Filter:"}
		d.submit = nil
		d.input.insert(d.list.query)
	case "n":
		d.ask("Start TITLE, or KEY [PROMPT]:", row, startIssue)
	case "u":
		if d.undoIn.Key != "" {
			row = d.undoIn
		}
		return d.act(row, undoRemoval)
	case "1", "2", "3", "4", "5", "6", "7", "8", "9":
		if n := int(key[0] - '1'); n < len(d.list.shown) {
			d.list.cursor = n
			return d.command("enter")
		}
	default:
		if !steer(&d.list, key) && found {
			return d.commandOn(row, key)
		}
	}
	return nil
}

func (d *dashboard) commandOn(row list.Row, key string) tea.Cmd {
	switch key {
	case "enter":
		return d.act(row, jump)
	case "s":
		verb := "Send to "
		if hasMenu(row) {
			verb = "Decline, and send to "
		} else if row.Blocked() {
			verb = "Answer "
		}
		d.wantDiff = false // the pane has what is being answered
		d.ask(verb+row.Key+":", row, send)
	case "Y":
		return d.act(row, answer("yes"))
	case "N":
		return d.act(row, answer("no"))
	case "a":
		d.wantDiff = false
		d.ask("Number of the choice for "+row.Key+":", row, answer)
	case "C":
		return d.act(row, closeWorkspace)
	case "X":
		d.undoIn = row
		return d.act(row, removeIssue)
	}
	return nil
}

// ask reads a line, and then acts on the row that was selected when it began.
func (d *dashboard) ask(label string, row list.Row, with func(text string) action) {
	d.input = &field{label: " " + label}
	d.submit = func(text string) tea.Cmd { return d.act(row, with(text)) }
}
