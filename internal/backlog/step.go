package backlog

import "time"

// Step is something for the runner to do to an issue.
type Step string

// The steps. The empty one is to wait.
const (
	// Start makes the worktree and the workspace, without an agent.
	Start Step = "start"
	// Send hands the outbox to the agent, and launches one if none runs.
	Send Step = "send"
	// Commit commits the files that the agent could not.
	Commit Step = "commit"
	Check  Step = "check"
	// Sync catches up with the base.
	Sync Step = "sync"
	// Publish pushes, and opens the pull request if there is none.
	Publish Step = "publish"
	// ReadFeedback gets the text of failed CI and of the review comments that have not been sent.
	ReadFeedback Step = "feedback"
	// Land syncs and, only if that has moved nothing, merges and clears the issue away.
	Land Step = "land"
	// ClearAway removes an issue that has been merged by other means.
	ClearAway Step = "clear"
)

// Outcome is how a step has ended. The zero value is a plain success.
type Outcome struct {
	// Checked is the commit that has passed the check.
	Checked string
	// Read is the revision of the pull request in which there was nothing new to send.
	Read string
	// MayBeOpposed goes with Read. It is set while a member has an open comment there, and has not approved since.
	MayBeOpposed bool
	// Merged is set once the work is on the base.
	Merged bool
	// Problem, if set, is for the agent.
	Problem *Problem
	// Trouble is a failure that may pass by itself, such as the network's.
	// RetryAfter is how long the forge wants to be left alone, if it has said.
	Trouble    string
	RetryAfter time.Duration
	// Refusal is a failure that needs a person, and Hint is what they can do.
	Refusal, Hint string
}
