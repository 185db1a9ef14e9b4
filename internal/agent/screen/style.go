package screen

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// style is as much of a cell's look as the rules need.
type style struct {
	// The colours are empty for the terminal's own.
	foreground, background string
	// marked is underlined or inverse, as a cursor that the agent draws itself.
	bold, dim, marked bool
}

func (p page) styleAt(x, y int) style {
	var current style
	var column, line int
	for rest := p.styled; rest != ""; {
		sequence, width, length, _ := ansi.DecodeSequence(rest, ansi.NormalState, nil)
		rest = rest[length:]
		if line == y && (column+width > x || sequence == "\n") {
			break
		}
		column += width
		if sequence == "\n" {
			column = 0
			line++
		} else if parameters, isCSI := strings.CutPrefix(sequence, "\x1b["); isCSI && strings.HasSuffix(parameters, "m") {
			current = current.after(strings.TrimSuffix(parameters, "m"))
		}
	}
	return current
}

// after applies the parameters of one SGR sequence.
func (s style) after(parameters string) style {
	const attribute = `[345]8;5;\d+|[345]8;2;\d+;\d+;\d+|[\d:]+|^$`
	for _, code := range compile(attribute).FindAllString(parameters, -1) {
		switch {
		case code == "" || code == "0":
			s = style{}
		case code == "1":
			s.bold = true
		case code == "2":
			s.dim = true
		case code == "22":
			s.bold = false
			s.dim = false
		case code == "4" || code == "7":
			s.marked = true
		case code == "24" || code == "27":
			s.marked = false
		case code == "39":
			s.foreground = ""
		case compile(`^[39]\d`).MatchString(code):
			s.foreground = code
		case code == "49":
			s.background = ""
		case compile(`^(4|10)\d`).MatchString(code):
			s.background = code
		}
	}
	return s
}

// standsOut reports whether a row begins in bold, on another background than the screen's margin.
func (p page) standsOut(r row) bool {
	look := p.styleAt(r.x, r.y)
	return look.bold && look.background != p.styleAt(0, r.y).background
}

// isHint reports whether a box's first row is dim, or has the cursor ahead of its text.
func (p page) isHint(r row) bool {
	return p.styleAt(r.x+ansi.StringWidth(r.text)-1, r.y).dim || p.styleAt(r.x, r.y).marked
}
