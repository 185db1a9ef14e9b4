package ui

import (
	"cmp"
	"os"
	"slices"

	"golang.org/x/term"
)

// Column is part of a table. One whose cells are all empty is left out.
type Column struct {
	Title string
	Cells []Line
	// Worth decides which columns get room first. A column whose Worth is zero gets only what is left when all
	// others have their full width.
	Worth int
	// Narrowest is the least width to which the cells may be cut. With zero they are never cut.
	Narrowest int
}

const gap = "  "

// Table lays columns of equal length out within width. Its first line is the titles.
func Table(columns []Column, width int) []Line {
	widths := fitColumns(columns, width)
	lines := make([]Line, 1+len(columns[0].Cells))
	for n := range lines {
		var cells []Line
		for c, column := range columns {
			cell := Text(Dim, column.Title)
			if n > 0 {
				cell = column.Cells[n-1]
			}
			if widths[c] > 0 {
				cells = append(cells, cell.Fit(widths[c]))
			}
		}
		lines[n] = Join(gap, cells...)
	}
	return lines
}

// fitColumns returns each column's width, which is zero for one that is left out. It first gives the columns their
// narrowest width in order of Worth, and then shares out the remaining room in the same order.
func fitColumns(columns []Column, width int) []int {
	natural := make([]int, len(columns))
	order := make([]int, len(columns))
	for c, column := range columns {
		for _, cell := range column.Cells {
			natural[c] = max(natural[c], cell.Width())
		}
		order[c] = c
		if natural[c] > 0 {
			natural[c] = max(natural[c], len(column.Title))
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return columns[b].Worth - columns[a].Worth })
	widths := make([]int, len(columns))
	room := width + len(gap)
	admit := func(c int) {
		least := min(natural[c], cmp.Or(columns[c].Narrowest, natural[c]), width)
		if least > 0 && least+len(gap) <= room {
			widths[c] = least
			room -= least + len(gap)
		}
	}
	for _, c := range order {
		if columns[c].Worth > 0 {
			admit(c)
		}
	}
	for _, c := range order {
		if columns[c].Worth == 0 {
			admit(c)
		}
		if widths[c] > 0 {
			more := min(natural[c]-widths[c], room)
			widths[c] += more
			room -= more
		}
	}
	return widths
}

// Width is the number of columns of the terminal f, or 80 if it does not say.
func Width(f *os.File) int {
	width, _, _ := term.GetSize(int(f.Fd()))
	return cmp.Or(max(width, 0), 80)
}

// Height is how many lines a terminal has.
func Height(f *os.File) int {
	_, height, _ := term.GetSize(int(f.Fd()))
	return cmp.Or(max(height, 0), 24)
}
