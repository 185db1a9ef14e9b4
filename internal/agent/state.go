package agent

import (
	"time"

	"github.com/iterative-works/iw/port"
)

// State is what iw knows of one agent's activity. Only Apply makes a new one.
type State struct {
	Started time.Time `json:"started"`
	// Launched is set when iw started the agent. A supervisor then follows it.
	Launched bool `json:"launched,omitempty"`
	// Recognised is set once iw has read the agent's screen. From then on its reports are only hints.
	Recognised bool `json:"recognised,omitempty"`

	Current port.AgentState `json:"state"`
	Since   time.Time       `json:"since,omitzero"`
	// Report is the latest state that the agent has reported, or empty if it never has.
	Report port.AgentState `json:"report,omitempty"`
	// Seq is the backend's number for the state, if that comes from the backend.
	Seq uint64 `json:"seq,omitempty"`
	// Crashed is set when the agent has exited with an error.
	Crashed bool `json:"crashed,omitempty"`

	Turn Turn `json:"turn,omitzero"`
	// Finished is when the latest turn ended. It differs for each turn.
	Finished time.Time `json:"finished,omitzero"`
}

// Turn tracks how far an agent has come with the messages that it was sent.
type Turn struct {
	// Sent is when the latest message went, and Began when the latest turn began.
	Sent  time.Time `json:"sent,omitzero"`
	Began time.Time `json:"began,omitzero"`
	// Answered is when iw last began to answer a question, and AnswerTaken when it was done with that.
	Answered    time.Time `json:"answered,omitzero"`
	AnswerTaken time.Time `json:"answer_taken,omitzero"`
	// Owed counts the messages whose turn nobody has seen begin.
	Owed int `json:"owed,omitempty"`
	// Message is the Fingerprint of what iw last put in the agent's box.
	Message string `json:"message,omitempty"`
}

// Busy reports whether an agent in this state is in the middle of a turn.
func Busy(state port.AgentState) bool { return state == port.Working || state == port.Blocked }

// InTurn reports whether a turn of this run has begun, and has not ended.
func (s State) InTurn() bool { return s.Turn.Began.After(s.Finished) && s.Turn.Began.After(s.Started) }

// HadTurn reports whether any turn has begun in this run.
func (s State) HadTurn() bool { return s.Turn.Began.After(s.Started) }

// TurnID names the latest turn that has ended, also across restarts of the agent. It is empty if none has.
func (s State) TurnID() string {
	if s.Finished.IsZero() {
		return ""
	}
	return s.Finished.UTC().Format(time.RFC3339Nano)
}

// Unanswered reports whether the agent has shown no sign of its latest message.
func (s State) Unanswered() bool {
	return s.Turn.Owed > 0 && !s.InTurn() && s.Turn.Sent.After(s.Finished)
}

// SentSinceLaunch reports whether the agent has been sent a message since it started.
// A prompt that came with the launch does not count.
func (s State) SentSinceLaunch() bool { return s.Turn.Sent.After(s.Started) }

// Received reports whether the agent has been sent this text since the given time, and has started on it.
func (s State) Received(text string, since time.Time) bool {
	return s.Turn.Message == Fingerprint(Message(text)) && !s.Turn.Sent.Before(since) && !s.Unanswered()
}

// unfinished reports whether the latest turn has no end, and no message has followed it.
// The turn may be one that an earlier run has left.
func (s State) unfinished() bool {
	return s.InTurn() || (s.Turn.Began.After(s.Finished) && s.Turn.Began.After(s.Turn.Sent))
}

// settlesAt is the time until which an idle state must last before it counts as the end of the latest
// message's turn.
func (s State) settlesAt() time.Time {
	switch {
	case s.Turn.Owed > 0:
		return later(s.Since, s.Turn.Sent).Add(settleTime)
	case s.Turn.Sent.After(s.Finished): // a command, which may or may not begin a turn
		return s.Turn.Sent.Add(settleTime)
	}
	return time.Time{}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
