// Package backlog decides what iw run does next. It reads no file, runs no program
// and has no clock: package runner tells it what is so, and takes the steps.
package backlog

import "time"

// Stage is how far an issue has come.
type Stage string

// An issue goes through these in order. A round takes it back to Working, and
// any stage can end in Parked.
const (
	Queued   Stage = "queued"
	Working  Stage = "working"
	Checking Stage = "checking"
	Review   Stage = "review"
	Ready    Stage = "ready"
	Merged   Stage = "merged"
	Parked   Stage = "parked"
)

// Progress is all that is stored of an issue's runs: the intent, the counters, and
// what has been sent. It is written before the step that it announces is taken.
type Progress struct {
	Stage Stage `json:"stage"`
	// Reason is why the issue is parked or, in another stage, what it waits for.
	Reason string `json:"reason,omitempty"`
	// Hint is the next command for a parked issue.
	Hint string `json:"hint,omitempty"`
	// AtLimit marks a parked issue that only --retry takes up again.
	AtLimit bool `json:"atLimit,omitempty"`

	Rounds int `json:"rounds,omitempty"`
	// IdleTurns is how many turns in a row have changed nothing.
	IdleTurns int `json:"idleTurns,omitempty"`
	// Spent is the time in each stage, apart from waits for a person or a service.
	Spent map[Stage]time.Duration `json:"spent,omitempty"`

	// Briefed is set once the agent has been given the task, or is found to be at work on it.
	Briefed bool `json:"briefed,omitempty"`
	// Prompt is a digest of the --prompt that went with the task.
	Prompt string `json:"prompt,omitempty"`
	// Outbox is the message that has to reach the agent next, or nil.
	Outbox *Message `json:"outbox,omitempty"`
	// Sent has the id of each complaint that has been put in the outbox.
	Sent []string `json:"sent,omitempty"`
	// Awaited is the kind of the last message, until its turn has ended.
	Awaited MessageKind `json:"awaited,omitempty"`
	// Turn is the agent's last turn that has been dealt with, and Work is the worktree after it.
	Turn string `json:"turn,omitempty"`
	Work string `json:"work,omitempty"`
	// Stopped is the last turn that the user has stopped. Its work is not taken for finished.
	Stopped string `json:"stopped,omitempty"`
	// ReplyDue is set from a member's comment until the agent has had a whole turn on it.
	ReplyDue bool `json:"replyDue,omitempty"`
	// Objection is set if that turn changed nothing, since the comment may then mean "do not merge
	// this". No later work lifts it, only the member's approval or the end of the comment.
	Objection bool `json:"objection,omitempty"`
	// AskedToCommit is set once uncommitted work has gone back to the agent in this round.
	AskedToCommit bool `json:"askedToCommit,omitempty"`
	// CannotCommit is set once iw has had to commit for the agent, which then cannot rebase either.
	CannotCommit bool `json:"cannotCommit,omitempty"`
	// MergesBase is set once iw has begun a merge for it to resolve. A rebase would lose that resolution.
	MergesBase bool `json:"mergesBase,omitempty"`

	// Checked is the last commit that has passed hooks.check.
	Checked string `json:"checked,omitempty"`
	// ReadyAt is the last commit at which the issue was ready. The user hears of each once.
	ReadyAt string `json:"readyAt,omitempty"`
}

// Policy is the flags and settings of one run, and what its project has.
type Policy struct {
	Jobs, Rounds int
	Timeout      time.Duration
	Merge        bool
	// HasCheck is set if there is a hooks.check, and HasForge if the work goes through pull requests.
	HasCheck, HasForge bool
}
