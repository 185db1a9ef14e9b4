package doctor

import (
	"context"

	"github.com/iterative-works/iw/doctor"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/port"
)

// checkOtherServers probes each server on which an issue was opened. checkBackend covers the chosen one.
func checkOtherServers(p *project.Project) doctor.Check {
	return func(ctx context.Context) []doctor.Result {
		all, _ := project.CheckoutsWithMain(ctx, p) // checkLeftovers reports a failure
		var snapshot project.Snapshot
		for _, c := range all {
			snapshot.Add(p, c)
		}
		var results []doctor.Result
		for _, backend := range snapshot.Backends() {
			if port.ServerOf(backend) == port.ServerOf(p.Backend) {
				continue
			}
			name := backend.Describe().Name
			if _, err := backend.Probe(ctx); err != nil {
				failed := fault.From(err)
				results = append(results, warned(name, failed.Message+", and issues were opened there", failed.Hint))
			} else {
				results = append(results, passed(name, "Answers, and issues were opened there"))
			}
		}
		return results
	}
}
