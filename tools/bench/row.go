package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/run"
)

const header = "\n| job | files | bare, ms | worktrunk + tmux | workmux | iw | target |\n|---|---|---|---|---|---|---|"

// row is a line of the table. A target of zero is none.
type row struct {
	job    string
	files  int
	target float64
}

// race times each tool's go at the row's job, and prints the row. The first tool is
// the bare one, and the second is iw. Each go gets a key of its own.
func (b *bench) race(r row, rounds int, tools []tool, timed func(t tool, key string) time.Duration) {
	contenders := make([]func(int) time.Duration, len(tools))
	for n, t := range tools {
		contenders[n] = func(round int) time.Duration { return timed(t, t.key(round)) }
	}
	medians := b.medians(rounds, contenders...)
	cells := map[string]string{}
	for n, t := range tools {
		cells[t.name] = ratio(medians[n], medians[0])
	}
	cells["bare"] = millis(medians[0])
	r.print(cells, medians[1].Seconds()/medians[0].Seconds())
}

// print takes the cells by the tools' names, and iw's figure to hold against the target.
func (r row) print(cells map[string]string, figure float64) {
	var files, target string
	if r.files > 0 {
		files = fmt.Sprint(r.files)
	}
	if r.target > 0 {
		target = fmt.Sprint(r.target)
	}
	if r.target > 0 && figure >= r.target+0.005 {
		target += ", missed"
	}
	line := []string{r.job, files, cells["bare"], cmp.Or(cells["worktrunk"], "-"), cmp.Or(cells["workmux"], "-"), cells["iw"], target}
	fmt.Println("|", strings.Join(line, " | "), "|")
}

// skipped prints the row as not measured, unless the program is installed.
func (r row) skipped(program string) bool {
	_, installed := run.LookPath(program)
	if !installed {
		r.print(map[string]string{"iw": "needs " + program}, 0)
	}
	return !installed
}
