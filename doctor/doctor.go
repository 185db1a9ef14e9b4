// Package doctor runs checks of the environment, and reports them.
package doctor

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/ui"
)

// Status is a check's verdict.
type Status string

// Only Failed makes iw doctor exit with 1.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Failed  Status = "error"
)

// Result is one line of the report.
type Result struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Hint   string `json:"hint"`
	// Quiet is set if a person need not see this result. A pipe and JSON still get it.
	Quiet bool `json:"-"`
}

// Failure is a Result with err's cause and remedy.
func Failure(name string, err error) Result {
	failed := fault.From(err)
	return Result{Name: name, Status: Failed, Detail: failed.Message, Hint: failed.Hint}
}

// Check looks at one thing.
type Check func(ctx context.Context) []Result

// Report is the outcome of all checks.
type Report struct {
	Checks []Result `json:"checks"`
}

// Run runs the checks concurrently, and reports them in the order given.
func Run(ctx context.Context, checks []Check) Report {
	results := make([][]Result, len(checks))
	var wg sync.WaitGroup
	for n, check := range checks {
		wg.Go(func() { results[n] = check(ctx) })
	}
	wg.Wait()
	return Report{Checks: slices.Concat(results...)}
}

// Failed reports whether any check failed.
func (r Report) Failed() bool { return r.count(Failed) > 0 }

func (r Report) count(status Status) (n int) {
	for _, result := range r.Checks {
		if result.Status == status {
			n++
		}
	}
	return n
}

// Print writes the report for a person.
func (r Report) Print(out *os.File) {
	marks := map[Status]string{OK: ui.Paint(out, ui.Green, "✓"), Warning: ui.Paint(out, ui.Yellow, "⚠"), Failed: ui.Paint(out, ui.Red, "✗")}
	indented := func(text string) string { return strings.ReplaceAll(ui.Clean(text), "\n", "\n      ") }
	fmt.Fprintf(out, "%s\n\n", ui.Paint(out, ui.Bold, "Environment Check"))
	for _, result := range r.Checks {
		fmt.Fprintf(out, "  %s %-18s %s\n", marks[result.Status], result.Name, indented(result.Detail))
		if result.Hint != "" {
			fmt.Fprintf(out, "    → %s\n", indented(result.Hint))
		}
	}
	failed := r.count(Failed)
	warned := r.count(Warning)
	switch {
	case failed > 0:
		fmt.Fprintf(out, "\n%d check(s) failed\n", failed)
	case warned > 0:
		fmt.Fprintf(out, "\nNo check failed; %d warning(s)\n", warned)
	default:
		fmt.Fprint(out, "\nAll checks passed\n")
	}
}
