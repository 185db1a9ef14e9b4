package launch

import (
	"context"
	"slices"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/port"
)

// Locate settles where the result's checkout is opened, and finds its workspace there.
func (l *Launcher) Locate(ctx context.Context, r *Result) (err error) {
	r.to, err = l.Project.DestinationOf(ctx, r.Checkout, l.Restoring)
	r.Workspace = r.to.Workspace
	if err == nil && (l.Options.Prompt != nil || l.Options.Agent != "" || l.Options.Resume) {
		return r.to.Unknown // an agent may be running there
	}
	return err
}

// at is the launcher for one result: its project's Backend is the destination.
func (l *Launcher) at(r *Result) *Launcher {
	if r.to.Backend == nil {
		r.to = l.Project.FirstDestination()
	}
	bound := *l
	bound.Project = l.Project.On(r.to.Backend)
	return &bound
}

// planHandOverElsewhere is planHandOver for an agent in another of the checkout's
// workspaces. The one that was asked for is opened all the same.
func (l *Launcher) planHandOverElsewhere(r *Result) plan.Plan {
	for _, other := range r.to.Others {
		checkout := *r.Checkout
		if handOver := l.planHandOver(&Result{Checkout: &checkout, Workspace: &other.Workspace}); len(handOver) > 0 {
			return append(l.planWorkspace(r, !checkout.Record.Untrusted), handOver...)
		}
	}
	return nil
}

// agentRuns reports whether one does in any of the checkout's workspaces.
func (r *Result) agentRuns() bool {
	runsIn := func(w *port.Workspace) bool { return slices.ContainsFunc(r.Checkout.Agents(w), agent.View.Running) }
	return runsIn(r.Workspace) || slices.ContainsFunc(r.to.Others, func(other project.Located) bool { return runsIn(&other.Workspace) })
}

// sayOthers tells of the checkout's workspaces on other servers.
func (l *Launcher) sayOthers(key string, to project.Destination) {
	for _, other := range to.Others {
		info := other.Backend.Describe()
		l.Caller.Console.Say("%s is also open in the %s %s '%s'. What runs there stays there; 'iw close %[1]s' closes both", key, info.Name, info.Noun, other.Name)
	}
	if to.Unknown != nil {
		l.Caller.Warn("%s may also be open elsewhere, so its panes are not started: %s", key, ui.FirstLine(to.Unknown))
	}
}
