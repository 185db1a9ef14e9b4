package wording

import (
	"slices"

	checks "github.com/iterative-works/iw/doctor"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/doctor"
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

// forPeople leaves out the backend's capabilities, which are names for scripts.
func forPeople(report checks.Report) checks.Report {
	isForScripts := func(r checks.Result) bool { return r.Name == doctor.Capabilities }
	return checks.Report{Checks: slices.DeleteFunc(slices.Clone(report.Checks), isForScripts)}
}
