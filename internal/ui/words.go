package ui

import (
	"fmt"
	"strconv"
	"strings"
)

// FirstFew names the first few of a list, and counts the rest.
func FirstFew(names []string) string {
	const shown = 5
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}

// Count is a number with its noun, whose plural takes an s.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Capitalised is text, which starts with an ASCII letter, as the start of a sentence.
func Capitalised(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// QuoteIfMultiline quotes a name that has a newline or a tab, so that it cannot be read as several names.
func QuoteIfMultiline(name string) string {
	if strings.ContainsAny(name, "\n\t") {
		return strconv.Quote(name)
	}
	return name
}

// FirstLine is the start of an error's message, for use inside another.
func FirstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

// Bytes is a size in round figures, such as 1.5 MB.
func Bytes(bytes int64) string {
	if bytes < 1000 {
		return fmt.Sprintf("%d B", bytes)
	}
	size := float64(bytes) / 1000
	units := "kMGTPE"
	for size >= 999.95 {
		size /= 1000
		units = units[1:]
	}
	return fmt.Sprintf("%.1f %cB", size, units[0])
}
