package dash

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/iterative-works/iw/internal/ui"
)

// field is a line that the user types into.
type field struct {
	label string
	text  []rune
	at    int
}

func (f *field) String() string { return string(f.text) }

// edit applies a key or a paste, with a shell's usual bindings.
func (f *field) edit(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.PasteMsg:
		f.insert(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(msg.Content))
	case tea.KeyPressMsg:
		switch msg.String() {
		case "left", "ctrl+b":
			f.at = max(0, f.at-1)
		case "right", "ctrl+f":
			f.at = min(len(f.text), f.at+1)
		case "home", "ctrl+a":
			f.at = 0
		case "end", "ctrl+e":
			f.at = len(f.text)
		case "backspace", "ctrl+h":
			f.erase(max(0, f.at-1), f.at)
		case "delete", "ctrl+d":
			f.erase(f.at, min(len(f.text), f.at+1))
		case "ctrl+u":
			f.erase(0, f.at)
		case "ctrl+k":
			f.erase(f.at, len(f.text))
		case "ctrl+w", "alt+backspace":
			before := strings.TrimRight(string(f.text[:f.at]), " ")
			f.erase(len([]rune(before[:strings.LastIndex(before, " ")+1])), f.at)
		default:
			f.insert(msg.Text)
		}
	}
}

func (f *field) insert(text string) {
	f.text = slices.Insert(f.text, f.at, []rune(text)...)
	f.at += len([]rune(text))
}

func (f *field) erase(from, to int) {
	f.text = slices.Delete(f.text, from, to)
	f.at = from
}

// view scrolls the text so that the cursor, whose column it gives, is within width.
func (f *field) view(width int) (line ui.Line, cursor int) {
	show := func(text []rune) ui.Line { return ui.Text("", strings.ReplaceAll(string(text), "\n", "↵")) }
	label := ui.Text(ui.Bold+";"+ui.Cyan, f.label+" ").Cut(width * 2 / 3)
	from := max(0, f.at-width)
	for from < f.at && label.Width()+show(f.text[from:f.at]).Width() >= width {
		from++
	}
	return ui.Join("", label, show(f.text[from:])), label.Width() + show(f.text[from:f.at]).Width()
}
