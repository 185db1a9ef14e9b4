package port

import "time"

// Workspace is a tmux session or a herdr workspace, as the backend sees it now.
type Workspace struct {
	ID   string
	Name string
	// Bound identifies the worktree that the workspace is tied to, as Ref.Tag
	// does. It is empty when there is no tie.
	Bound string
	// Gone is whether the folder of that tie no longer exists, so that the
	// workspace may belong to a worktree that has moved.
	Gone bool
	// Repo identifies the repository of that tie, as Ref.RepoTag does.
	Repo string
	// Visits has the RepoTag of each repository that a pane's folder lies in. It is set only if the workspace has
	// no tie.
	Visits []string
	// Current is whether the caller runs in this workspace.
	Current bool
	// Panes starts with the first pane.
	Panes []Pane
}

// Pane is one terminal of a workspace.
type Pane struct {
	ID PaneID
	// Dir is the pane's working folder, if known.
	Dir string
	// PID is the process that the pane started, or zero where a listing lacks it
	// and Inspector must be asked.
	PID int
	// Label is what OpenPane was given. It is empty for the user's own panes.
	Label string
	// Agent is nil when the backend knows of none here.
	Agent *Agent
}

// AgentState is what a coding agent is doing.
type AgentState string

// Backends never give Exited: only iw knows that an agent was there.
const (
	Working AgentState = "working"
	Blocked AgentState = "blocked"
	Idle    AgentState = "idle"
	Exited  AgentState = "exited"
	Unknown AgentState = "unknown"
)

// Agent is a backend's view of the agent in a pane.
type Agent struct {
	Kind  string
	State AgentState
	// Seq takes a new value whenever State changes, and only then.
	Seq uint64
	// Since is zero when the backend does not keep it.
	Since time.Time
}
