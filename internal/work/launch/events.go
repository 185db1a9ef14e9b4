package launch

import "github.com/iterative-works/iw/port"

// TrustPullRequest asks whether to run anything in code that may be a stranger's.
type TrustPullRequest struct{ Key string }

// InitialisingSubmodule is a submodule that is about to be cloned into the worktree.
type InitialisingSubmodule struct{ Path string }

// CopyingFiles comes once a second during a long copy.
type CopyingFiles struct{ Done int }

// FilesAdded are the paths that the worktree has got from the main checkout.
type FilesAdded struct{ Copied, Linked []string }

// WorkspaceStage is how far a workspace, or the user's way to it, has come.
type WorkspaceStage int

// The stages.
const (
	Creating WorkspaceStage = iota
	Created
	// AlsoOpen is a further workspace of the checkout, on another server.
	AlsoOpen
	// FirstPaneBusy is a workspace whose jobs go to a new tab.
	FirstPaneBusy
	AlreadyCurrent
	// Ready is a workspace to which the user is not taken.
	Ready
	Switching
	Attaching
)

// WorkspaceProgress is a workspace that has reached a stage.
type WorkspaceProgress struct {
	Stage   WorkspaceStage
	Key     string
	Backend port.Info
	// Workspace has only a name while it is being created.
	Workspace   port.Workspace
	NewWorktree bool
}

// PaneBusy is a pane that does not get its command, because a program is running there.
type PaneBusy struct{ Key, Name string }

// WaitingForSetup is a setup that is still running, under Options.Wait.
type WaitingForSetup struct{ Key string }

// ActionWaits is an action that is queued behind an earlier one or, if Joined, has added its prompt to that one's.
type ActionWaits struct {
	Key, Agent string
	Joined     bool
}

// ActionSent is an action that the workspace has accepted.
type ActionSent struct {
	// To is the workspace, at the stage Ready.
	To WorkspaceProgress
	// Agent is empty if the action is no agent.
	Agent               string
	Resumed, AfterSetup bool
}

// PromptIgnored is a prompt for which there is no action.
type PromptIgnored struct {
	Key string
	// Kinds are the agents that iw knows, and Installed are those of them on PATH.
	// Both are empty if the user has turned hooks off.
	Kinds, Installed []string
}

// AgentAlreadyRunning is an agent that was asked for, and is not launched a second time.
type AgentAlreadyRunning struct{ Kind, Workspace string }

// PromptSent is a prompt that has gone to an agent that was running.
type PromptSent struct{ Kind, Workspace string }

// HandingOver is an agent that is told of another's work, with what there is to tell.
type HandingOver struct {
	Key, From, To string
	Task, Answer  bool
	Commits       int
}

// NotHandedOver is an agent that starts without a task, because another is in the middle of it.
type NotHandedOver struct {
	Key, From, To string
	// Reason says what that other agent is doing, in words that follow its name.
	Reason string
}

// Resuming is an agent that is about to go on with its conversation.
type Resuming struct{ Agent, Workspace string }

// NoNeedToResume is an issue whose agent is running, or on its way.
type NoNeedToResume struct{ Key string }

// ConversationFound is a conversation that no agent is holding, and that could be resumed.
type ConversationFound struct{ Key, Kind string }
