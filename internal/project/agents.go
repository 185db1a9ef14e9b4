package project

import (
	"fmt"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/port"
)

// AgentReport is a checkout's coding agent.
type AgentReport struct {
	Kind  string          `json:"kind"`
	State port.AgentState `json:"state"`
	Since *time.Time      `json:"since"`
}

// ReportAgent is a view as JSON output has it.
func ReportAgent(view agent.View) *AgentReport {
	report := &AgentReport{Kind: view.Kind, State: view.State}
	if !view.Since.IsZero() {
		report.Since = new(view.Since.UTC().Truncate(time.Second))
	}
	return report
}

// Busy reports whether the agent is working or blocked. A nil one is not.
func (a *AgentReport) Busy() bool { return a != nil && agent.Busy(a.State) }

// AgentSite is where the checkout's agents are recorded.
func (c *Checkout) AgentSite() agent.Site { return agent.Site(c.StateDir()) }

// Agents lists the checkout's agents, its own first. The workspace is nil if it
// is closed. Without a readable record, the backend's word is all there is.
func (c *Checkout) Agents(workspace *port.Workspace) []agent.View {
	record, _ := c.AgentSite().Read()
	var panes []port.Pane
	if workspace != nil {
		panes = workspace.Panes
	}
	return record.Present(panes, agent.Host())
}

// Agent is the checkout's own agent, or nil, and its pane if that is still open.
// It runs no subprocess and takes no lock.
func (c *Checkout) Agent(workspace *port.Workspace) (*AgentReport, port.PaneID) {
	views := c.Agents(workspace)
	if len(views) == 0 {
		return nil, ""
	}
	return ReportAgent(views[0]), views[0].Pane
}

// BusyAgents has a phrase such as "claude is working" for each agent, in any
// pane, that is in the middle of a turn.
func (c *Checkout) BusyAgents(workspace *port.Workspace) []string {
	var phrases []string
	for _, view := range c.Agents(workspace) {
		if agent.Busy(view.State) {
			phrases = append(phrases, fmt.Sprintf("%s is %s", view.Kind, view.State))
		}
	}
	return phrases
}
