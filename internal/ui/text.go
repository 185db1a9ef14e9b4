package ui

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"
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

// OneLine is Clean for text that must also stay in its row and column.
func OneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' || r == '\u2028' || r == '\u2029' {
			return '?'
		}
		return r
	}, Clean(text))
}

// Age is a length of time in its largest whole unit.
func Age(age time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case age >= day:
		return fmt.Sprintf("%dd", age/day)
	case age >= time.Hour:
		return fmt.Sprintf("%dh", age/time.Hour)
	case age >= time.Minute:
		return fmt.Sprintf("%dm", age/time.Minute)
	}
	return fmt.Sprintf("%ds", max(0, age/time.Second))
}

// Style is a terminal's code for a colour or weight.
type Style string

// The styles that iw uses.
const (
	Bold    Style = "1"
	Dim     Style = "2"
	Reverse Style = "7"
	Red     Style = "31"
	Green   Style = "32"
	Yellow  Style = "33"
	Magenta Style = "35"
	Cyan    Style = "36"
)

// Colourful reports whether f is a terminal that should get colour.
func Colourful(f io.Writer) bool {
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && IsTerminal(f)
}

// Paint styles text if f is Colourful.
func Paint(f io.Writer, style Style, text string) string {
	if !Colourful(f) {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}
