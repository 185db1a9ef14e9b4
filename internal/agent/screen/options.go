package screen

import (
	"slices"
	"strconv"
)

// option is a choice, as the place of its label on the screen.
type option struct {
	row
	number int
	// marked is set when a pointer stands before it.
	marked bool
}

const pointer = `^(?:([❯›●>→] +|❯)|[↑↓] +)?`

// numbered finds the last run of rows that count upwards. An earlier one belongs to
// the question's text, which the model may have written.
func numbered(rows []row) []option {
	var options []option
	for _, r := range rows {
		// A narrow pane may squeeze the space out from before a label.
		found := compile(pointer + `(\d{1,3})\.(?: +|([A-Z]))`).FindStringSubmatch(r.text)
		if found == nil {
			options = unwrap(options, r)
			continue
		}
		number, _ := strconv.Atoi(found[2])
		if len(options) > 0 && number != options[len(options)-1].number+1 {
			options = nil
		}
		options = append(options, option{row: r.from(len(found[0]) - len(found[3])), number: number, marked: found[1] != ""})
	}
	return options
}

// unwrap adds to the last option a row that goes on with its label.
func unwrap(options []option, r row) []option {
	if len(options) == 0 {
		return nil
	}
	last := &options[len(options)-1]
	if r.text != "" && r.x >= last.x {
		last.text += " " + r.text
	}
	return options
}

// listed takes each row for an option.
func listed(rows []row) []option {
	var options []option
	for _, r := range slices.DeleteFunc(rows, func(r row) bool { return r.text == "" }) {
		found := compile(pointer).FindStringSubmatch(r.text)
		options = append(options, option{row: r.from(len(found[0])), number: len(options) + 1, marked: found[1] != ""})
	}
	return options
}

// sideBySide parts a row at its gaps of two spaces or more.
func sideBySide(r row) []option {
	var options []option
	for n, at := range compile(`\S+(?: \S+)*`).FindAllStringIndex(r.text, -1) {
		label := r.from(at[0])
		label.text = r.text[at[0]:at[1]]
		options = append(options, option{row: label, number: n + 1})
	}
	return options
}

// highlighted goes by the pointer, or else by a background that differs from that of the
// row above the options, or else by a colour that no other option has.
func (p page) highlighted(options []option) int {
	marked := func(o option) bool { return o.marked }
	if slices.ContainsFunc(options, marked) {
		return only(options, marked)
	}
	shaded := func(o option) bool {
		return p.styleAt(o.x, o.y).background != p.styleAt(o.x, options[0].y-1).background
	}
	plain := func(o option) bool { return !shaded(o) }
	if slices.ContainsFunc(options, shaded) && slices.ContainsFunc(options, plain) { // a transparent theme shades them all
		return only(options, shaded)
	}
	colours := map[string]int{}
	for _, o := range options {
		colours[p.styleAt(o.x, o.y).foreground]++
	}
	return only(options, func(o option) bool { return len(colours) == 2 && colours[p.styleAt(o.x, o.y).foreground] == 1 })
}
