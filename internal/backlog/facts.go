package backlog

import "time"

// Facts are what git, the agent, the tracker and the forge say of an issue.
type Facts struct {
	// Exists is set if the issue has a worktree.
	Exists bool
	// Removed is set if it has been removed during the run, and Merged too if that followed its merge.
	Removed, Merged bool
	// Blockers are the issues that the tracker wants done first, and that have not landed.
	Blockers []string
	Agent    Agent
	Work     Work
	Pull     Pull
	Members  Members
	// Trouble is why these facts could not be had, and Refusal why a person is needed first. The others then mean nothing.
	Trouble, Refusal string
}

// Members is what differs for an issue over several repositories, whose Work and Pull are the sum of them all.
type Members struct {
	// HaveCheck is set if one of the other repositories has a hooks.check.
	HaveCheck bool
	// Unchecked names a repository that has work to land, and neither a check nor CI.
	Unchecked string
}

// AgentState is what an issue's agent is doing.
type AgentState int

// The states of an agent. Busy includes one that is starting, or waits for setup.
const (
	NoAgent AgentState = iota
	Busy
	Asking
	Idle
	Unknown
	SetupFailed
)

// Agent is an issue's coding agent.
type Agent struct {
	State AgentState
	// Turn names its latest turn. It is empty before the first.
	Turn string
	// Unfinished is set if that turn failed, or was cut short.
	Unfinished bool
	// Stopped is set if the user has ended that turn, with Esc or a refusal.
	Stopped bool
	// Limited is set at a usage limit. LimitEnds is zero if the agent does not say when that ends.
	Limited   bool
	LimitEnds time.Time
	// Question is what it is Asking, or why its setup has failed.
	Question string
	// Draft is set while the user has unsent text in its input box.
	Draft bool
	// Received is set if the message in the outbox has reached it.
	Received bool
}

// Work is an issue's branch and files. It is known only while the agent is not Busy or Asking.
type Work struct {
	Head string
	// Uncommitted differs for each state of the uncommitted files. It is empty if there are none.
	Uncommitted string
	// Operation is a rebase or the like that is in progress.
	Operation string
	// HasCommits is set if the branch has commits of its own, and Landed if the base has their changes.
	HasCommits, Landed bool
	// Conflicts is set if git cannot merge the branch into its base.
	Conflicts bool
}

func (w Work) state() string { return w.Head + w.Uncommitted }

// PullState is the forge's verdict on a pull request.
type PullState int

// The states of a pull request.
const (
	// Unpublished has no pull request yet, or one that lacks the branch's commit.
	Unpublished PullState = iota
	// NotKnown is for a forge that has yet to answer. The Reason is its last failure, if any.
	NotKnown
	// Pending waits for CI, or for the forge to make up its mind.
	Pending
	CIFailed
	Conflicting
	// AwaitsReview has passed CI, and lacks an approval that the forge requires.
	AwaitsReview
	// NeedsPerson has an obstacle that neither iw nor the agent can move, such as a member's objection.
	NeedsPerson
	// Mergeable has passed CI, and meets every rule but perhaps that of being up to date.
	Mergeable
	InMergeQueue
	PullMerged
	PullClosed
)

// Pull is an issue's pull request.
type Pull struct {
	State PullState
	// Reason is the forge's, for a pull request that cannot be merged yet.
	Reason string
	// HasCI is set if any check has run on it.
	HasCI bool
	// Revision changes whenever there may be new feedback.
	Revision string
}
