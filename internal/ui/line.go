package ui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Line is one row of a screen, or a cell of it. Only Text puts text into one, so
// a Line is always safe to show.
type Line []span

type span struct {
	style Style
	text  string
}

// Text is a Line in one style, which may be empty.
func Text(style Style, text string) Line {
	if text == "" {
		return nil
	}
	return Line{{style, OneLine(text)}}
}

// Join puts separator between the parts that are not empty.
func Join(separator string, parts ...Line) Line {
	var joined Line
	for _, part := range parts {
		if len(joined) > 0 && len(part) > 0 {
			joined = append(joined, Text("", separator)...)
		}
		joined = append(joined, part...)
	}
	return joined
}

// Width counts a terminal's cells, of which a wide character takes two.
func (l Line) Width() (width int) {
	for _, s := range l {
		width += ansi.StringWidth(s.text)
	}
	return width
}

// Cut shortens the line to width, with an ellipsis for what is lost.
func (l Line) Cut(width int) Line {
	if l.Width() <= width {
		return l
	}
	var kept Line
	for _, s := range l {
		if width <= 0 {
			break
		}
		if ansi.StringWidth(s.text) >= width {
			return append(kept, span{s.style, ansi.Truncate(s.text, width-1, "") + "…"})
		}
		kept = append(kept, s)
		width -= ansi.StringWidth(s.text)
	}
	return kept
}

// Fit cuts or pads the line to exactly width.
func (l Line) Fit(width int) Line {
	cut := l.Cut(width)
	return Join("", cut, Text("", strings.Repeat(" ", max(0, width-cut.Width()))))
}

// In gives the whole line one style.
func (l Line) In(style Style) Line { return Text(style, l.Render(false)) }

// Render is the line's text, with escape sequences for its styles if styled.
func (l Line) Render(styled bool) string {
	var out strings.Builder
	for _, s := range l {
		if styled && s.style != "" {
			out.WriteString("\x1b[" + string(s.style) + "m" + s.text + "\x1b[0m")
		} else {
			out.WriteString(s.text)
		}
	}
	return out.String()
}
