package agent

import (
	"time"

	"github.com/iterative-works/iw/port"
)

// settleTime is how long an idle state must hold when a message may be queued behind
// it. Some agents give such a message a turn of its own, and some fold it into
// the one under way; only the pause tells them apart.
const settleTime = 2 * time.Second

// Turn tracks how far an agent has come with the messages that it was sent.
type Turn struct {
	// Sent is when the latest message went.
	Sent time.Time `json:"sent,omitzero"`
	// Unanswered holds until the agent shows any sign of that message.
	Unanswered bool `json:"unanswered,omitempty"`
	// Owed counts the messages whose turn nobody has seen begin.
	Owed int `json:"owed,omitempty"`
	// Open is set from the start of a turn to its end.
	Open bool `json:"open,omitempty"`
}

// Busy reports whether an agent in this state is in the middle of a turn.
func Busy(state port.AgentState) bool { return state == port.Working || state == port.Blocked }

// Mark notes that a message is about to go to the agent.
func (r *Run) Mark(now time.Time) {
	if r.State == port.Idle && r.settlesIn(now) == 0 && !r.Turn.Unanswered {
		r.Turn.Owed = 0
	}
	// A blocked agent takes the text for its answer, within the present turn.
	if r.State != port.Blocked {
		r.Turn.Owed++
	}
	r.Turn.Sent = now
	r.Turn.Unanswered = r.State != port.Working
}

// Hear records a state that the agent itself reported.
func (r *Run) Hear(state port.AgentState, now time.Time) {
	if state == r.State && state != port.Unknown && r.Turn.Unanswered {
		// An agent that reports only the ends of its turns says the same again.
		r.Turn.Unanswered = false
		r.Since = now
	}
	if state != r.State {
		r.enter(state)
		r.Seq = 0
		r.Since = now
	}
	r.Heard = now
}

// See records the backend's view, asked for at the given time, and reports whether
// the run has changed. A caller that has been polling sets live: a change without
// a time of its own is then taken to have happened just now.
func (r *Run) See(seen port.Agent, asked time.Time, live bool) bool {
	if r.Heard.After(asked) || seen.State == r.State && seen.Seq == r.Seq {
		return false
	}
	// The same state under a new number means that changes in between were missed.
	missed := seen.State == r.State && r.Seq != 0
	if missed && Busy(seen.State) {
		r.Turn.Unanswered = false
	} else if missed && seen.State == port.Idle {
		r.enter(port.Working)
	}
	if missed || seen.State != r.State {
		r.enter(seen.State)
		r.Since = seen.Since
		if r.Since.IsZero() && live {
			r.Since = asked
		}
	}
	r.Seq = seen.Seq
	r.Heard = asked
	return true
}

func (r *Run) enter(state port.AgentState) {
	// An agent that starts up becomes idle, or asks whether to trust the folder,
	// before it looks at its prompt.
	begins := state == port.Working || state == port.Blocked && r.State == port.Idle
	if begins && !r.Turn.Open {
		r.Turn.Open = true
		r.Turn.Owed = max(r.Turn.Owed-1, 0)
	}
	if Busy(state) || r.State == port.Blocked {
		r.Turn.Unanswered = false
	}
	if state == port.Idle {
		r.Turn.Open = false
	}
	r.State = state
}

// settlesIn is how much longer an idle state must hold to be the end of the
// latest message's turn.
func (r Run) settlesIn(now time.Time) time.Duration {
	if r.Turn.Owed == 0 {
		return 0
	}
	from := r.Since
	if from.IsZero() {
		from = r.Heard
	}
	return max(from.Add(settleTime).Sub(now), r.Turn.Sent.Add(settleTime).Sub(now), 0)
}
