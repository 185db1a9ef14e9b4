package adapterkit

import (
	"strings"
	"unicode"
)

// Line makes text fit for a status line: short, and without control characters.
func Line(text string) string {
	const longest = 500
	runes := []rune(strings.Join(strings.FieldsFunc(text, unicode.IsControl), " "))
	return string(runes[:min(len(runes), longest)])
}
