package screen

import (
	"strings"
	"unicode/utf8"
)

// Holds reports whether a box with this content holds the text. A box wraps what
// it is given, shows only the end of a tall text, may put a hint after it, and may
// show a leading ! in place of its own prompt.
func (r Rules) Holds(input, text string) bool {
	const telling = 40 // bytes that no other text would end with by chance
	shown := squash(input)
	want := squash(text)
	if want == "" {
		return false
	}
	return strings.HasPrefix(shown, want) || "!"+shown == want || matches(r.Pasted, input) ||
		len(want) > telling && strings.HasSuffix(shown, want[len(want)-telling:])
}

// Joined reports whether a paste of text, which turned the box's content from
// before into after, landed beside something that was there. An empty box's hint
// looks like such a draft until then, and is gone after it.
func Joined(before, after, text string) bool {
	draft := squash(before)
	shown := squash(after)
	want := squash(text)
	alone := strings.HasPrefix(want, shown) || strings.HasSuffix(want, shown)
	return draft != "" && shown != draft && strings.Contains(shown, draft) && !alone
}

// Length is how many presses of Backspace take text out of a box that shows input.
func (r Rules) Length(input, text string) int {
	if !strings.Contains(squash(input), squash(text)) && matches(r.Pasted, input) {
		return 1
	}
	return utf8.RuneCountInString(text)
}

func squash(text string) string { return strings.Join(strings.Fields(text), "") }
