package cli

import (
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/project"
)

// eachIssue runs an operation for each name, and goes on after one that fails.
// Every report has its own error.
func eachIssue[Issue any](p *project.Project, names []string, find func(name string) (Issue, error), do func(Issue) (project.Report, error)) []project.Report {
	reports := make([]project.Report, len(names))
	for n, name := range names {
		issue, err := find(name)
		if err != nil {
			reports[n] = p.Failure(name, err)
			continue
		}
		reports[n], err = do(issue)
		reports[n].Error = fault.From(err)
	}
	return reports
}
