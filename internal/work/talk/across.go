package talk

import (
	"context"
	"sync"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
)

// Group is the names of a command that belong to one project.
type Group struct {
	Project *project.Project
	Names   []string
	// Positions has each name's place among those of all groups.
	Positions []int
}

// WaitAcross is Wait for the checkouts of several projects at once.
func WaitAcross(ctx context.Context, groups []Group, caller *op.Caller, opts WaitOptions) []project.Report {
	total := 0
	for _, g := range groups {
		total += len(g.Names)
	}
	reports := make([]project.Report, total)
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	var wg sync.WaitGroup
	for _, g := range groups {
		wg.Go(func() {
			for n, report := range Wait(waiting, g.Project, caller, g.Names, opts) {
				calledOff := ctx.Err() == nil && report.Error != nil && report.Error.Code == fault.Interrupted
				if calledOff {
					report.Error = nil
				}
				reports[g.Positions[n]] = report
			}
			if opts.Any && !timedOutIn(reports, g) {
				stop()
			}
		})
	}
	wg.Wait()
	return reports
}

// timedOutIn keeps one group's timeout from calling off another's, which is about to come.
func timedOutIn(reports []project.Report, g Group) bool {
	failure := reports[g.Positions[0]].Error
	return failure != nil && failure.Code == codeTimedOut
}
