package work

import (
	"context"
	"time"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/ports"
	"github.com/iterative-works/iw/port"
)

// Report is one issue in JSON output. What is unknown is null.
type Report struct {
	Key       string            `json:"key"`
	Project   string            `json:"project"`
	Path      *string           `json:"path"`
	Branch    *string           `json:"branch"`
	Workspace *WorkspaceReport  `json:"workspace"`
	Git       *GitReport        `json:"git"`
	Setup     *hooks.SetupState `json:"setup"`
	Ports     map[string]int    `json:"ports"`
	Agent     *AgentReport      `json:"agent"`
	// Removal is set by commands that remove, and Discarded by undo.
	Removal   *RemovalReport `json:"removal,omitempty"`
	Discarded []string       `json:"discarded,omitempty"`
	// Merge is set by merge. Skipped is why it, or prune, kept the worktree.
	Merge   *MergeReport `json:"merge,omitempty"`
	Skipped string       `json:"skipped,omitempty"`
	// Plan is what --dry-run would do.
	Plan []string `json:"plan,omitempty"`
	// Error is set when the command failed for this issue.
	Error *fault.Error `json:"error,omitempty"`
}

// WorkspaceReport is an issue's workspace. One that is not Owned merely sits in
// the worktree's folder, and iw leaves it alone.
type WorkspaceReport struct {
	Backend string `json:"backend"`
	Name    string `json:"name"`
	Open    *bool  `json:"open"`
	Current *bool  `json:"current"`
	Owned   *bool  `json:"owned"`
}

// GitReport compares an issue's worktree with its HEAD, and that with its base.
type GitReport struct {
	Dirty  *bool `json:"dirty"`
	Ahead  *int  `json:"ahead"`
	Behind *int  `json:"behind"`
	Merged *bool `json:"merged"`
}

// AgentReport is an issue's coding agent.
type AgentReport struct {
	Kind  string          `json:"kind"`
	State port.AgentState `json:"state"`
	Since *time.Time      `json:"since"`
}

// failure reports an issue about which nothing more is known.
func (p *Project) failure(name string, err error) Report {
	if key, malformed := p.parseKey(name); malformed == nil {
		name = key
	}
	return Report{Key: name, Project: p.Name, Error: fault.From(err)}
}

// report is what is known of an issue that an operation has just handled,
// without asking git or the backend. The workspace is nil if it is closed.
func (p *Project) report(_ context.Context, issue *Issue, workspace *port.Workspace) Report {
	reserved, err := ports.All()
	r, _ := p.reportWith(issue, workspace, reserved, err)
	return r
}

// reportWith takes the result of ports.All, and also gives the agent's pane.
func (p *Project) reportWith(issue *Issue, workspace *port.Workspace, reserved map[string]map[string]int, unreadable error) (r Report, pane port.PaneID) {
	r = Report{
		Key: issue.Key, Project: p.Name, Path: &issue.Dir,
		Setup: new(issue.site().Setup().State), Ports: map[string]int{},
		Workspace: &WorkspaceReport{
			Backend: p.Backend.Describe().Name, Name: issue.Ref.Name,
			Open: new(workspace != nil), Current: new(false), Owned: new(true),
		},
	}
	if issue.Branch != "" {
		r.Branch = &issue.Branch
	}
	if workspace != nil {
		r.Workspace.Name, r.Workspace.Current = workspace.Name, &workspace.Current
	}
	r.Agent, pane = p.agentOf(issue, workspace)
	if unreadable != nil {
		r.Ports = nil
	} else if own := reserved[issue.Admin]; own != nil {
		r.Ports = own
	}
	return r, pane
}
