// Package event is what an operation tells its caller while it runs. The events of
// this package are facts in an issue's history. Each operation declares the events
// of its own progress in its file events.go. Package wording puts them all into words.
package event

// Event is a value of one of those types.
type Event any

// Warning is trouble that did not stop the operation. Like an error, it carries its own message.
type Warning struct{ Message string }

// InRepo is an event in one of the repositories of an issue that has several.
type InRepo struct {
	Repo  string
	Event Event
}

// Started is an issue that has got its worktree.
type Started struct{ Key, Branch, Base, Dir string }

// Renamed is an issue that has got another key. Branch is empty if it is on none.
type Renamed struct{ Key, From, Branch string }

// Prompted is a message that an issue's agent has been given.
type Prompted struct{ Key, Agent, Text string }

// Asked is a question that an issue's agent has put to the user.
type Asked struct{ Key, Agent, Question string }

// Answered is the answer that iw has given to an agent's question on the user's behalf.
type Answered struct {
	Key, Agent, Question, Answer string
	// ByHand is set if the question went away without iw, which then does not know the answer.
	ByHand bool
}

// TurnEnded is an agent that has stopped working.
type TurnEnded struct {
	Key, Agent string
	// Failed is set if the turn ended in an error, and Interrupted if it was cut short.
	Failed, Interrupted bool
	// Exited is set if the turn is over only because the agent has exited.
	Exited bool
	// UnderRun is set if iw run acts on this, so that the user need not.
	UnderRun bool
	// The tokens are the turn's own, and zero if iw does not know them.
	InputTokens, OutputTokens int64
}

// Exited is an agent that has ended in the middle of a turn, or with an error.
type Exited struct {
	Key, Agent string
	// UnderRun is as in TurnEnded.
	UnderRun bool
}

// Checked is a run of hooks.check on a commit.
type Checked struct {
	Key, Commit string
	Passed      bool
}

// Synced is a branch that has moved from one commit to another to catch up with its base.
type Synced struct{ Key, Base, From, To string }

// Pushed is a commit that has become the head of a branch on a remote.
type Pushed struct{ Key, Remote, Branch, Commit string }

// Merged is a branch that has landed on its base, which is then at Commit.
type Merged struct {
	Key, Branch, Base, Commit string
	// PullRequest is zero for a merge into the local base.
	PullRequest int
	// Already is set if the base had the work before, and so has not moved.
	Already bool
}

// AllMerged is an issue over several repositories whose last branch has landed.
type AllMerged struct {
	Key   string
	Repos []string
}

// Removed is an issue whose worktree has gone to the trash or, if Purged, for good.
type Removed struct {
	Key string
	// Branch is empty for a worktree that was on none.
	Branch                string
	BranchDeleted, Purged bool
}

// Ready is an issue that iw run has brought through its check and CI.
type Ready struct{ Key string }

// Parked is an issue that iw run has left to a person. Hint is the next command.
type Parked struct{ Key, Reason, Hint string }

// Committed is work that iw has committed, because the agent could not.
type Committed struct {
	Key   string
	Files []string
}
