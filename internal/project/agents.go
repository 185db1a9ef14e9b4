package project

import (
	"fmt"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/port"
)

// AgentReport is a checkout's coding agent.
type AgentReport struct {
	Kind  string          `json:"kind"`
	State port.AgentState `json:"state"`
	Since *time.Time      `json:"since"`
	// Seen is false for a finished turn that the user has not looked at, and Failed
	// true for one that ended in an error.
	Seen   bool `json:"seen"`
	Failed bool `json:"failed"`
	// Question is what a blocked agent asks.
	Question *QuestionReport `json:"question"`
}

// QuestionReport is an agent's question. If iw cannot read it, the text is the
// screen's last row, and there are no choices.
type QuestionReport struct {
	Text    string          `json:"text"`
	Choices []screen.Choice `json:"choices"`
	// Trust is set for a dialog that asks whether to trust a folder or its hooks.
	Trust bool `json:"trust"`
}

// String is the text, and then a row for each choice.
func (q *QuestionReport) String() string {
	return (&screen.Question{Text: q.Text, Choices: q.Choices}).String()
}

// ReportAgent is a view as JSON output has it.
func ReportAgent(view agent.View) *AgentReport {
	report := &AgentReport{Kind: view.Kind, State: view.State, Seen: !view.Unseen, Failed: view.Failed}
	if !view.Since.IsZero() {
		report.Since = new(view.Since.UTC().Truncate(time.Second))
	}
	if q := view.Question(); q != nil {
		report.Question = &QuestionReport{Text: q.Text, Choices: append([]screen.Choice{}, q.Choices...), Trust: q.Trust}
	} else if last := view.Sight.Screen.LastRow; view.State == port.Blocked && last != "" {
		report.Question = &QuestionReport{Text: last, Choices: []screen.Choice{}}
	}
	return report
}

// Busy reports whether the agent is working or blocked. A nil one is not.
func (a *AgentReport) Busy() bool { return a != nil && agent.Busy(a.State) }

// AgentDir is where the checkout's agents are recorded.
func (c *Checkout) AgentDir() agent.StateDir { return agent.StateDir(c.StateDir()) }

// Agents lists the checkout's agents, its own first. The workspace is nil if it
// is closed. Their screens are as they were when the checkout was last located.
func (c *Checkout) Agents(workspace *port.Workspace) []agent.View {
	record, _ := c.AgentDir().Read() // without it, the backend and the screens are all there is
	return c.AgentsIn(record, workspace)
}

// AgentsIn is Agents for a caller that has read the record.
func (c *Checkout) AgentsIn(record agent.Record, workspace *port.Workspace) []agent.View {
	if workspace == nil {
		return record.Views(nil, nil, agent.Host())
	}
	return record.Views(workspace.Panes, c.sights[workspace.ID], agent.Host())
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
