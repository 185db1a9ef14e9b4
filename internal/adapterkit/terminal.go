package adapterkit

import (
	"os"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// IsTerminal reports whether a client could attach through file.
func IsTerminal(file *os.File) bool { return file != nil && term.IsTerminal(int(file.Fd())) }

// Line makes text fit for a status line: short, and without control characters.
func Line(text string) string {
	const longest = 500
	runes := []rune(strings.Join(strings.FieldsFunc(text, unicode.IsControl), " "))
	return string(runes[:min(len(runes), longest)])
}
