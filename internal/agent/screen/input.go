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
		(len(want) > telling && strings.HasSuffix(shown, want[len(want)-telling:]))
}

// Joined reports whether a paste of text landed beside or inside something that was in the
// box. An empty box's hint may look like such a draft until then, and is gone after it.
func (r Rules) Joined(before, after Reading, text string) bool {
	draft := squash(before.Input)
	shown := squash(after.Input)
	want := squash(text)
	if draft == "" || shown == draft || strings.HasPrefix(want, shown) || "!"+shown == want {
		return false
	}
	unfolded := after.Input
	for _, pattern := range r.Pasted {
		unfolded = compile(pattern).ReplaceAllLiteralString(unfolded, text)
	}
	head, tail, whole := strings.Cut(squash(unfolded), want)
	if !whole && r.Holds(after.Input, text) {
		return before.Draft // a tall text has pushed its own start out of sight, and any draft with it
	}
	return strings.Contains(shown, draft) || head+tail == draft
}

// Length is how many presses of Backspace take text out of a box that shows input.
func (r Rules) Length(input, text string) int {
	if !strings.Contains(squash(input), squash(text)) && matches(r.Pasted, input) {
		return 1
	}
	return utf8.RuneCountInString(text)
}

func squash(text string) string { return strings.Join(strings.Fields(text), "") }
