package agent

import (
	"slices"
	"strings"
	"unicode"
)

// Message is text in which a terminal finds no key and no end of a paste. Line
// ends become newlines, and those at the end go.
func Message(text string) string {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\ufeff"))
	// Map also replaces bytes that are not UTF-8, such as a lone 0x9b.
	return strings.TrimRight(strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.IsControl(r) {
			return -1
		}
		return r
	}, text), "\n")
}

// Fresh is the lines that a pane has gained between two looks. The text may have
// scrolled, and a footer that stayed is not repeated.
func Fresh(before, after []string) []string {
	kept := 0
	from := len(before)
	for scrolled := range before {
		n := 0
		for scrolled+n < len(before) && n < len(after) && before[scrolled+n] == after[n] {
			n++
		}
		if n > kept {
			kept = n
			from = scrolled + n
		}
	}
	if kept == 0 {
		from = 0
	}
	old := before[from:]
	fresh := after[kept:]
	for len(old) > 0 && len(fresh) > 0 && old[len(old)-1] == fresh[len(fresh)-1] {
		old = old[:len(old)-1]
		fresh = fresh[:len(fresh)-1]
	}
	return slices.Clone(fresh)
}
