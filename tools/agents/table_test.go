//go:build agents && linux

package agents

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
)

// table gathers what the tests found, for the end of their output.
type table struct {
	mu sync.Mutex
	// cells are by release, then by row, and hold a mark for each set-up.
	cells   map[string]map[string][]string
	figures []string
}

var results = table{cells: map[string]map[string][]string{}}

// mark notes how a row ended, once it has.
func (r *table) mark(t *testing.T, row, kind, setup string) {
	t.Cleanup(func() {
		if t.Failed() {
			setup = "FAILED:" + setup
		} else if t.Skipped() {
			setup = "skipped:" + setup
		}
		r.note(row, kind, setup)
	})
}

func (r *table) note(row, release, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.cells[release] == nil {
		r.cells[release] = map[string][]string{}
	}
	r.cells[release][row] = append(r.cells[release][row], text)
}

func (r *table) figure(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.figures = append(r.figures, fmt.Sprintf(format, args...))
}

func (r *table) print() {
	if len(r.cells) > 0 {
		fmt.Print("\nPassed on t = tmux and h = herdr; + is after 'iw agent install'.\n\n| release | check | result |\n|---|---|---|\n")
	}
	for _, release := range slices.Sorted(maps.Keys(r.cells)) {
		for _, row := range slices.Sorted(maps.Keys(r.cells[release])) {
			fmt.Printf("| %s | %s | %s |\n", release, row, strings.Join(slices.Sorted(slices.Values(r.cells[release][row])), " "))
		}
	}
	slices.Sort(r.figures)
	fmt.Println("\n" + strings.Join(r.figures, "\n"))
}
