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
	// cells are by row, then by agent, and hold a mark for each set-up.
	cells   map[string]map[string][]string
	figures []string
}

var results = table{cells: map[string]map[string][]string{}}

// mark notes how a row ended, once it has.
func (r *table) mark(t *testing.T, row, kind, setup string) {
	t.Cleanup(func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if t.Failed() {
			setup = "FAILED:" + setup
		} else if t.Skipped() {
			setup = "skipped:" + setup
		}
		if r.cells[row] == nil {
			r.cells[row] = map[string][]string{}
		}
		r.cells[row][kind] = append(r.cells[row][kind], setup)
	})
}

func (r *table) figure(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.figures = append(r.figures, fmt.Sprintf(format, args...))
}

func (r *table) print() {
	if len(r.cells) > 0 {
		fmt.Println("\nPassed on t = tmux and h = herdr; + is after 'iw agent install'.")
		fmt.Printf("\n| row | %s |\n|---%s|\n", strings.Join(kinds, " | "), strings.Repeat("|---", len(kinds)))
	}
	for _, row := range slices.Sorted(maps.Keys(r.cells)) {
		fmt.Print("| ", row)
		for _, kind := range kinds {
			fmt.Print(" | ", strings.Join(slices.Sorted(slices.Values(r.cells[row][kind])), " "))
		}
		fmt.Println(" |")
	}
	slices.Sort(r.figures)
	fmt.Println("\n" + strings.Join(r.figures, "\n"))
}
