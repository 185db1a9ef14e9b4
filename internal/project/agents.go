package project

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/agent/transcript"
	"github.com/iterative-works/iw/port"
)

// AgentReport is a checkout's coding agent.
type AgentReport struct {
	Kind string `json:"kind"`
	// Name is what --agent calls it.
	Name  string          `json:"name"`
	State port.AgentState `json:"state"`
	Since *time.Time      `json:"since"`
	// Seen is false for a finished turn that the user has not looked at. Failed is true for
	// one that ended in an error, and Interrupted for one that was cut short.
	Seen        bool `json:"seen"`
	Failed      bool `json:"failed"`
	Interrupted bool `json:"interrupted"`
	// Question is what a blocked agent asks.
	Question *QuestionReport `json:"question"`
	Delay    *DelayReport    `json:"delay"`
	// BackgroundJobs is true while shell commands that it has started run in the background.
	BackgroundJobs bool `json:"background_jobs"`
	// Tokens are those of all the checkout's conversations, or null if no transcript has any.
	Tokens *transcript.Tokens `json:"tokens"`

	checkoutBusy bool
}

// QuestionReport is an agent's question. If iw cannot read it, there are no choices.
type QuestionReport struct {
	// ID is made from the text, the choices, the agent's name and its pane. It changes if the text wraps differently.
	ID      string          `json:"id"`
	Text    string          `json:"text"`
	Choices []screen.Choice `json:"choices"`
	// Trust is set for a dialog that asks whether to trust a folder or its hooks.
	Trust bool `json:"trust"`
	// Cut is set if the screen shows only a part of the question.
	Cut bool `json:"cut"`
}

// CutNotice follows the text of a question that is Cut.
const CutNotice = "(The question is cut off: the screen shows only this part of it.)"

// String is the text, and then a row for each choice.
func (q *QuestionReport) String() string {
	shown := screen.Question{Text: q.Text, Choices: q.Choices}
	if q.Cut {
		shown.Text += "\n" + CutNotice
	}
	return shown.String()
}

// DelayReport is a retry or a usage limit that holds an agent up.
type DelayReport struct {
	Reason transcript.Reason `json:"reason"`
	Until  *time.Time        `json:"until"`
}

// String is worded to follow "the agent is".
func (d *DelayReport) String() string {
	words := "retrying"
	if d.Reason == transcript.UsageLimit {
		words = "at its usage limit"
	}
	if d.Until != nil {
		words += " until " + d.Until.Local().Format("Mon 15:04")
	}
	return words
}

// ReportAgent is a view as JSON output has it.
func ReportAgent(view agent.View) *AgentReport {
	report := &AgentReport{
		Kind: view.Kind, Name: view.Name(), State: view.State, Since: reportTime(view.Since),
		Seen: !view.Unseen, Failed: view.Failed, Interrupted: view.Interrupted, BackgroundJobs: view.Jobs,
	}
	if view.Question() != nil || view.QuestionText() != "" {
		report.Question = ReportQuestion(view.Name(), view.Pane, view.QuestionAsKnown())
	}
	if view.Delay.Reason != "" {
		report.Delay = &DelayReport{Reason: view.Delay.Reason, Until: reportTime(view.Delay.Until)}
	}
	if view.Tokens != (transcript.Tokens{}) {
		report.Tokens = &view.Tokens
	}
	return report
}

// ReportQuestion is an agent's dialog as JSON output has it.
func ReportQuestion(agentName string, pane port.PaneID, q *screen.Question) *QuestionReport {
	report := &QuestionReport{Text: q.Text, Choices: append([]screen.Choice{}, q.Choices...), Trust: q.Trust, Cut: q.Cut}
	// Fingerprint ignores spaces and line breaks, but they change what a command does. As hex digits, they count.
	report.ID = agent.Fingerprint(fmt.Sprintf("%q %q %x", agentName, pane, report.String()))
	return report
}

func reportTime(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return new(t.UTC().Truncate(time.Second))
}

// Busy reports whether the checkout that this report is from has any BusyAgents. A nil report has none.
func (a *AgentReport) Busy() bool { return a != nil && a.checkoutBusy }

// AgentDir is where the checkout's agents are recorded.
func (c *Checkout) AgentDir() agent.StateDir { return agent.StateDir(c.StateDir()) }

// Agents lists the checkout's agents, its main one first. That includes agents that work in the worktree
// from panes of other workspaces. Pass nil for a closed workspace. The states are those that the last
// Locate saw.
func (c *Checkout) Agents(workspace *port.Workspace) []agent.View {
	record, _ := c.AgentDir().Read() // without it, the backend and the screens are all there is
	return c.AgentsIn(record, workspace)
}

// AgentsIn is Agents for a caller that has read the record.
func (c *Checkout) AgentsIn(record agent.Record, workspace *port.Workspace) []agent.View {
	panes := c.observed.guests
	observations := agent.Observations{}
	maps.Copy(observations, c.observed.ofGuests)
	if workspace != nil {
		panes = slices.Concat(workspace.Panes, panes)
		maps.Copy(observations, c.observed.byWorkspace[workspace.ID])
	}
	views := record.Views(panes, observations, agent.Host())
	for n, view := range views {
		views[n].HasPeers = slices.ContainsFunc(views, func(peer agent.View) bool { return peer.Running() && peer.Name() != view.Name() })
	}
	return views
}

// observedAgents is what a snapshot has seen of a checkout's agents.
type observedAgents struct {
	// byWorkspace has the id of each of its workspaces.
	byWorkspace map[string]agent.Observations
	// guests are the panes of other workspaces in which an agent works in the worktree.
	guests   []port.Pane
	ofGuests agent.Observations
}

// Agent is the checkout's most urgent agent, or nil, and its pane if that is still open.
// It runs no subprocess and takes no lock.
func (c *Checkout) Agent(workspace *port.Workspace) (*AgentReport, port.PaneID) {
	views := c.Agents(workspace)
	if len(views) == 0 {
		return nil, ""
	}
	shown := agent.MostUrgent(views)
	report := ReportAgent(shown)
	report.checkoutBusy = len(busyPhrases(views)) > 0
	return report, shown.Pane
}

// BusyAgents has a phrase such as "claude is working" for each agent, in any pane, that is
// in the middle of a turn, is about to begin one, or has commands running in the background.
func (c *Checkout) BusyAgents(workspace *port.Workspace) []string {
	return busyPhrases(c.Agents(workspace))
}

func busyPhrases(views []agent.View) []string {
	var phrases []string
	for _, view := range views {
		if reason := view.BusyReason(time.Now(), agent.Patience()); reason != "" {
			phrases = append(phrases, view.Kind+" "+reason)
		}
	}
	return phrases
}

// LastConversation is that of the newest of the checkout's agents that has answered its last
// message, whether or not it still runs. It is zero if there is none, or iw has no transcript.
func (p *Project) LastConversation(c *Checkout) (agentName string, conversation agent.Conversation) {
	record, _ := c.AgentDir().Read() // without it, no transcript is known
	for _, run := range slices.Backward(record.Runs) {
		found := agent.ConversationOf(p.Config.Kinds, c.AgentDir(), c.Dir, run)
		if found.Turn.Answer != "" && !found.Turn.Failed {
			return cmp.Or(run.Name, run.Kind), found
		}
	}
	return "", agent.Conversation{}
}
