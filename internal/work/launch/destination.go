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

// locate settles where the checkout is opened, and finds its workspace there.
func (l *Launch) locate(ctx context.Context) error {
	to, err := l.callers.DestinationOf(ctx, l.Checkout, l.options.Restoring)
	if err != nil {
		return err
	}
	l.setDestination(to)
	if l.options.Prompt != nil || l.options.Agent != "" || l.options.Resume {
		return to.Unknown // an agent may be running there
	}
	return nil
}

func (l *Launch) setDestination(to project.Destination) {
	l.to = to
	l.project = l.callers.On(to.Backend)
	l.Workspace = to.Workspace
}

// planReuseElsewhere is planReuse for an agent in another of the checkout's
// workspaces. The one that was asked for is opened all the same.
func (l *Launch) planReuseElsewhere(ctx context.Context) plan.Plan {
	for _, other := range l.to.Others {
		checkout := *l.Checkout
		if reuse := l.planReuse(&checkout, &other.Workspace); len(reuse) > 0 {
			return append(l.planWorkspace(!l.project.Untrusted(ctx, &checkout)), reuse...)
		}
	}
	return nil
}

// agentRuns reports whether an agent is running in any of the checkout's workspaces.
func (l *Launch) agentRuns() bool {
	runsIn := func(w *port.Workspace) bool { return slices.ContainsFunc(l.Checkout.Agents(w), agent.View.Running) }
	return runsIn(l.Workspace) || slices.ContainsFunc(l.to.Others, func(other project.Located) bool { return runsIn(&other.Workspace) })
}

// tellOfOthers tells of the checkout's workspaces on other servers.
func (l *Launch) tellOfOthers() {
	key := l.Checkout.Key
	for _, other := range l.to.Others {
		l.caller.Emit(WorkspaceProgress{Stage: AlsoOpen, Key: key, Backend: other.Backend.Describe(), Workspace: other.Workspace})
	}
	if l.to.Unknown != nil {
		l.caller.Warn("%s may also be open elsewhere, so its panes are not started: %s", key, ui.FirstLine(l.to.Unknown))
	}
}
