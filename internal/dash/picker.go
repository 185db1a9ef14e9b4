package dash

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/iterative-works/iw/internal/ui"
)

// choices are rows with a filter and a cursor.
type choices interface {
	reload()
	search(query string)
	move(by int)
	count() (shown, all int)
	view(width, height int) []ui.Line
}

// picker is a list that is always being filtered.
type picker struct {
	screen
	choices choices
	// verb is what Enter does.
	verb  string
	query field
	// picked is set once the user has chosen the row at the cursor, which then stays there.
	picked bool
}

func newPicker(verb string, c choices) *picker {
	return &picker{choices: c, verb: verb, query: field{label: " " + ui.Capitalised(verb) + ":"}}
}

func (p *picker) Init() tea.Cmd { return nil }

func (p *picker) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if p.picked {
		return p, nil
	}
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		p.screen = screen{msg.Width, msg.Height}
	case overviewChanged:
		p.choices.reload()
	case tea.KeyPressMsg:
		shown, _ := p.choices.count()
		switch key := msg.String(); {
		case key == "enter" && shown > 0:
			p.picked = true
			return p, tea.Quit
		case key == "esc" || key == "ctrl+c":
			return p, tea.Quit
		case steer(p.choices, key):
			return p, nil
		}
	}
	before := p.query.String()
	p.query.edit(msg)
	if query := p.query.String(); query != before {
		p.choices.search(query)
	}
	return p, nil
}

func (p *picker) View() tea.View {
	query, column := p.query.view(p.width)
	shown, all := p.choices.count()
	count := ui.Text(ui.Dim, fmt.Sprintf("%d/%d ", shown, all))
	body := append([]ui.Line{p.spread(query, count, " ")}, p.choices.view(p.width, p.height-2)...)
	view := p.render(body, []ui.Line{p.hints("enter", p.verb, "↑↓", "move", "esc", "cancel")})
	view.Cursor = tea.NewCursor(column, 0)
	return view
}
