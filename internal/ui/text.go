package ui

import (
	"os"
	"strings"
	"unicode"
)

// Clean makes text from outside safe to show: control characters other than
// newline and tab, and marks that reorder text, become '?'.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return '?'
		}
		return r
	}, text)
}

// Style is a terminal's code for a colour or weight.
type Style string

// The styles that iw uses.
const (
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
)

// Colourful reports whether f is a terminal that should get colour.
func Colourful(f *os.File) bool {
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && IsTerminal(f)
}

// Paint styles text if f is Colourful.
func Paint(f *os.File, style Style, text string) string {
	if !Colourful(f) {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}
