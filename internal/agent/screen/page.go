package screen

import (
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/iterative-works/iw/port"
)

// page is a screen as the rules see it.
type page struct {
	text string
	// styled is the screen as it came.
	styled string
}

// invisible evens out what a reader cannot tell apart: a no-break space, a space of no
// width, and the mark that asks for a symbol's text form.
var invisible = strings.NewReplacer("\u00a0", " ", "\u200b", "", "\ufe0e", "")

func newPage(styled string) page {
	rows := strings.Split(invisible.Replace(ansi.Strip(styled)), "\n")
	for n, row := range rows {
		rows[n] = strings.TrimRight(row, " \r")
	}
	return page{text: strings.TrimRight(strings.Join(rows, "\n"), "\n"), styled: styled}
}

// row is a piece of one row of the screen, and the cell where it begins.
type row struct {
	text string
	x, y int
}

// from drops the first n bytes.
func (r row) from(n int) row {
	return row{text: r.text[n:], x: r.x + ansi.StringWidth(r.text[:n]), y: r.y}
}

// match is a rule's place on a page.
type match struct {
	page
	rule   *regexp.Regexp
	bounds []int
}

func (p page) find(patterns []string) (match, bool) {
	for _, pattern := range patterns {
		rule := compile(pattern)
		for _, bounds := range rule.FindAllStringSubmatchIndex(p.text, -1) {
			m := match{page: p, rule: rule, bounds: bounds}
			if heading := m.group("heading"); heading == nil || p.standsOut(heading[0]) {
				return m, true
			}
		}
	}
	return match{}, false
}

// whole is all the text that the rule matched.
func (m match) whole() string { return m.text[m.bounds[0]:m.bounds[1]] }

// shares reports whether a named group has a row in common with that of another match.
func (m match) shares(name string, other match) bool {
	theirs := other.group(name)
	return slices.ContainsFunc(m.group(name), func(ours row) bool {
		return ours.text != "" && slices.ContainsFunc(theirs, func(r row) bool { return r.y == ours.y })
	})
}

// group is the rows of a named group as they are, or none.
func (m match) group(name string) []row {
	n := m.rule.SubexpIndex(name)
	if n < 0 || m.bounds[2*n] < 0 {
		return nil
	}
	before := m.text[:m.bounds[2*n]]
	var rows []row
	for text := range strings.SplitSeq(m.text[len(before):m.bounds[2*n+1]], "\n") {
		rows = append(rows, row{text: text, y: strings.Count(before, "\n") + len(rows)})
	}
	rows[0].x = ansi.StringWidth(before[strings.LastIndexByte(before, '\n')+1:])
	return rows
}

// rows is a group within the rule's edge, without the frames around it.
func (m match) rows(name string) []row {
	const frame = " │┃╭╮╰╯─╌█"
	rows := m.group(name)
	edge := m.group("edge")
	for n, r := range rows {
		if len(edge) > 0 {
			left := max(edge[0].x, r.x)
			right := edge[0].x + ansi.StringWidth(edge[0].text)
			r = row{text: ansi.Cut(r.text, left-r.x, max(right-r.x, 0)), x: left, y: r.y}
		}
		r.text = strings.TrimRight(r.text, frame)
		rows[n] = r.from(len(r.text) - len(strings.TrimLeft(r.text, frame)))
	}
	return rows
}

// joinRows leaves out the blank ones.
func joinRows(rows []row) string {
	var lines []string
	for _, r := range rows {
		if r.text != "" {
			lines = append(lines, r.text)
		}
	}
	return strings.Join(lines, "\n")
}

// Tail is the last n rows of a screen that are not blank, as text.
func Tail(s port.Screen, n int) string {
	rows := slices.DeleteFunc(strings.Split(newPage(s.Text).text, "\n"), func(row string) bool { return row == "" })
	return strings.Join(rows[max(len(rows)-n, 0):], "\n")
}
