package screen

import (
	"fmt"
	"slices"
	"strings"
)

// None stands for no choice.
const None = -1

// Question is an open dialog.
type Question struct {
	// Text is all that stands above the choices, such as the command to be run.
	Text    string
	Choices []Choice
	// Highlighted is the choice that Enter would take, Yes the one that agrees once,
	// and No the one that refuses. Each is an index, or None.
	Highlighted, Yes, No int
	// Sideways is set when the choices stand side by side.
	Sideways bool
	// Number is what has been typed into a Typed question so far.
	Number string
	// Several is set when the choices have boxes to tick, so that Enter on one answers nothing.
	Several bool
	// FromTitle is set when only the pane's title tells of the question, and Text is that title.
	FromTitle bool
	// Trust, Confirm, Cut and Typed are set by the rules of those names.
	Trust, Confirm, Cut, Typed bool
}

// Choice is an answer that a question offers.
type Choice struct {
	// Number is the screen's own, or else counts from 1.
	Number int    `json:"number"`
	Label  string `json:"label"`
}

// Same reports whether other asks the same, wherever its highlight is. Spaces and line
// breaks count, since they change what a command does.
func (q *Question) Same(other *Question) bool {
	return q.sameWords(other) && q.Text == other.Text
}

// sameWords allows for a dialog that has been answered, and stays for a while with a tick on the choice that was taken.
func (q *Question) sameWords(other *Question) bool {
	words := func(q *Question) []string { return strings.Fields(strings.ReplaceAll(q.String(), "✔", "")) }
	return other != nil && slices.Equal(words(q), words(other))
}

// Within reports whether other is this question, perhaps wrapped to another width or with
// more rows of text. A dialog may be drawn without its details at first.
func (q *Question) Within(other *Question) bool {
	if other == nil {
		return false
	}
	rows := strings.Split(other.Text, "\n")
	missing := func(row string) bool { return !slices.Contains(rows, row) }
	return q.sameWords(other) || (slices.Equal(q.Choices, other.Choices) && !slices.ContainsFunc(strings.Split(q.Text, "\n"), missing))
}

// String is the text, and then a row for each choice.
func (q *Question) String() string {
	rows := []string{q.Text}
	for _, choice := range q.Choices {
		rows = append(rows, fmt.Sprintf("  %d. %s", choice.Number, choice.Label))
	}
	return strings.Join(rows, "\n")
}

// Numbered is the index of the choice with this number, or None.
func (q *Question) Numbered(number int) int {
	return slices.IndexFunc(q.Choices, func(c Choice) bool { return c.Number == number })
}

func (r Rules) questionIn(dialog match) *Question {
	rows := dialog.rows("text")
	options := numbered(rows)
	if list := dialog.rows("list"); list != nil {
		options = listed(list)
	}
	buttons := dialog.rows("buttons")
	if buttons != nil {
		options = sideBySide(buttons[0])
	}
	q := &Question{Sideways: buttons != nil, Highlighted: dialog.highlighted(options), Yes: None, No: None}
	for _, o := range options {
		q.Choices = append(q.Choices, Choice{Number: o.number, Label: strings.Join(strings.Fields(o.text), " ")})
	}
	q.Text = joinRows(slices.DeleteFunc(rows, func(r row) bool { return len(options) > 0 && r.y >= options[0].y }))
	q.Trust = matches(r.Trust, q.Text)
	// The model may put the same words into a command, where Enter would take a choice.
	q.Confirm = len(q.Choices) == 0 && matches(r.Confirm, q.Text)
	q.Cut = matches(r.Cut, dialog.whole())
	q.Typed = matches(r.Typed, dialog.whole())
	q.Number = joinRows(dialog.rows("number"))
	q.Several = slices.ContainsFunc(q.Choices, func(c Choice) bool { return compile(`^\[[ x✓✔]\] `).MatchString(c.Label) })
	if q.Several || matches(r.Asked, dialog.whole()) {
		return q
	}
	q.Yes = only(q.Choices, func(c Choice) bool { return matches(r.Yes, c.Label) })
	q.No = only(q.Choices, func(c Choice) bool { return matches(r.No, c.Label) })
	return q
}

// only is the index of the one item that fits, or None if there are none or several.
func only[T any](items []T, fits func(T) bool) int {
	n := slices.IndexFunc(items, fits)
	if n < 0 || slices.ContainsFunc(items[n+1:], fits) {
		return None
	}
	return n
}
