package wording

import (
	"slices"

	checks "github.com/iterative-works/iw/doctor"
	"github.com/iterative-works/iw/internal/ui"
)

// Doctor prints the result of iw doctor.
func (c Console) Doctor(report checks.Report) {
	if c.JSON {
		return
	}
	if ui.IsTerminal(c.Out) {
		report = forPeople(report)
	}
	report.Print(c.Files.Out)
}

// forPeople leaves out the results that only a script wants.
func forPeople(report checks.Report) checks.Report {
	isForScripts := func(r checks.Result) bool { return r.Quiet }
	return checks.Report{Checks: slices.DeleteFunc(slices.Clone(report.Checks), isForScripts)}
}
