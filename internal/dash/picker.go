package dash

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/board"
)

// picker is a list that is always being filtered.
type picker struct {
	screen
	list   list
	query  field
	picked *board.Row
}

func (p *picker) Init() tea.Cmd { return nil }

func (p *picker) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		p.screen = screen{msg.Width, msg.Height}
	case boardChanged:
		p.list.reload()
	case tea.KeyPressMsg:
		row, found := p.list.selected()
		key := msg.String()
		switch {
		case p.picked != nil:
			return p, nil
		case key == "enter" && found:
			p.picked = &row
			return p, tea.Quit
		case key == "esc" || key == "ctrl+c":
			return p, tea.Quit
		case p.list.steer(key):
			return p, nil
		}
	}
	p.query.edit(msg)
	p.list.search(p.query.String())
	return p, nil
}

func (p *picker) View() tea.View {
	query, column := p.query.view(p.width)
	count := ui.Text(ui.Dim, fmt.Sprintf("%d/%d ", len(p.list.shown), len(p.list.all)))
	body := append([]ui.Line{p.spread(query, count, " ")}, p.list.view(p.width, p.height-2, false)...)
	view := p.render(body, []ui.Line{p.hints("enter", "open", "↑↓", "move", "esc", "cancel")})
	view.Cursor = tea.NewCursor(column, 0)
	return view
}
