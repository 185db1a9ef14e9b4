package backlog

import "time"

// MessageKind is why a message goes to the agent.
type MessageKind string

// The kinds of message. Only Complaint costs a round.
const (
	Task          MessageKind = "task"
	Complaint     MessageKind = "complaint"
	CommitRequest MessageKind = "commit"
	LimitOver     MessageKind = "limit_over"
)

// Message is text on its way to the agent.
type Message struct {
	Kind MessageKind `json:"kind"`
	// Text is empty for the Task, which the runner makes of the tracker's text.
	Text string `json:"text,omitempty"`
	// IDs are those of the parts of its Problem that had not been sent before.
	IDs []string `json:"ids,omitempty"`
	// Merge and MergeIn are as in its Problem.
	Merge   string `json:"merge,omitempty"`
	MergeIn string `json:"mergeIn,omitempty"`
	// Tried is when it was first handed to the agent, or zero.
	Tried time.Time `json:"tried,omitzero"`
}

// Problem is something that the agent has to put right.
type Problem struct {
	// IDs name its parts, so that none is sent twice.
	IDs []string
	// Summary is one line, such as "The check fails".
	Summary string
	// Text is the whole of it, with any output.
	Text string
	// Repeated is set if all of it is known to have been sent. It then needs no IDs and no Text.
	Repeated bool
	// FromMember is set if a member of the project has asked for any of it.
	FromMember bool
	// Merge, if set, is a base that iw begins to merge just before the agent is told.
	Merge string
	// MergeIn names the repository for that, where the issue has several.
	MergeIn string
}

// CommitInstruction ends the task.
const CommitInstruction = "When you have finished, commit your work on this branch. Do not push, and do not open a pull request."

const (
	commitRequestText = "Your work is not all committed. Commit what belongs to this task, and delete or ignore the rest."
	unfinishedText    = "Your last turn ended before it was finished. Go on with the task, and commit your work."
	limitOverText     = "The usage limit should be over now. Go on with the task, and commit your work."
	noCommitText      = "This branch has no commit yet. Go on with the task, and commit your work."
)

// reminderText stands in for a problem that the agent has been told of, and has not put right.
func reminderText(problem Problem) string {
	return problem.Summary + ", as before, and this branch has no new commit. Fix that, and commit your work."
}
