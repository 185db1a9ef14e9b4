package work

import (
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/port"
)

// Busy reports whether the agent is working or blocked. A nil one is not.
func (a *AgentReport) Busy() bool { return a != nil && agent.Busy(a.State) }

// AgentNames are the values that --agent takes, sorted.
func (p *Project) AgentNames() []string { return agent.Names(p.loaded.Full.Agents) }

func (i *Issue) agentSite() agent.Site { return agent.Site(i.StateDir()) }

// agentsIn lists the issue's agents, its own first. The workspace is nil if it
// is closed. Without a readable record, the backend's word is all there is.
func agentsIn(issue *Issue, workspace *port.Workspace) []agent.View {
	record, _ := issue.agentSite().Read()
	var panes []port.Pane
	if workspace != nil {
		panes = workspace.Panes
	}
	return record.Present(panes, agent.Host())
}

// agentOf is the issue's agent, or nil, and its pane if that is still open. It
// runs no subprocess and takes no lock.
func (p *Project) agentOf(issue *Issue, workspace *port.Workspace) (*AgentReport, port.PaneID) {
	views := agentsIn(issue, workspace)
	if len(views) == 0 {
		return nil, ""
	}
	return reportOf(views[0]), views[0].Pane
}

// busyAgentsOf are all the agents, in any pane, that are in the middle of a turn.
func (p *Project) busyAgentsOf(issue *Issue, workspace *port.Workspace) (busy []*AgentReport) {
	for _, view := range slices.DeleteFunc(agentsIn(issue, workspace), func(v agent.View) bool { return !agent.Busy(v.State) }) {
		busy = append(busy, reportOf(view))
	}
	return busy
}

func reportOf(view agent.View) *AgentReport {
	report := &AgentReport{Kind: view.Kind, State: view.State}
	if !view.Since.IsZero() {
		report.Since = new(view.Since.UTC().Truncate(time.Second))
	}
	return report
}
