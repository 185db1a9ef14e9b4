package agent

import (
	"crypto/sha256"
	"fmt"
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

// IsCommand reports whether an agent takes the message for a command of its own, or of its shell.
func IsCommand(text string) bool { return strings.IndexAny(text, "/!") == 0 }

// AddedLines are those that a pane has gained between two looks. The text may have
// scrolled, and a footer that stayed is not repeated.
func AddedLines(before, after []string) []string {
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
	added := after[kept:]
	for len(old) > 0 && len(added) > 0 && old[len(old)-1] == added[len(added)-1] {
		old = old[:len(old)-1]
		added = added[:len(added)-1]
	}
	return slices.Clone(added)
}

// Fingerprint identifies a text however it is wrapped, without keeping it.
func Fingerprint(text string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(strings.Fields(text), ""))))
}

// ScrolledOff is the beginning of an answer whose end a pane shows, as far as the
// pane no longer has it. Agents redraw Markdown, so only letters and digits are compared.
func ScrolledOff(answer, pane string) []string {
	letters := func(text string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return r
			}
			return -1
		}, text)
	}
	shown := letters(pane)
	lines := strings.Split(answer, "\n")
	anyShown := false
	for n, line := range slices.Backward(lines) {
		text := letters(line)
		if text == "" || strings.HasPrefix(line, "```") {
			continue
		}
		at := strings.LastIndex(shown, text)
		if at < 0 && anyShown {
			return lines[:n+1]
		}
		if at < 0 {
			return nil
		}
		anyShown = true
		shown = shown[:at]
	}
	return nil
}
