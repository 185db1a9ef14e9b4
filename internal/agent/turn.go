package agent

import (
	"cmp"
	"reflect"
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
	// Drawn is set once the screen has shown the agent busy with its latest turn.
	Drawn bool `json:"drawn,omitempty"`
	// Background is the turnID of a turn that was over while the agent went on working,
	// as on a sub-agent. The result of that work may get a turn of its own.
	Background string `json:"background,omitempty"`
	// Began is when the latest turn that iw has found in the transcript began.
	Began time.Time `json:"began,omitzero"`
	// Message is the Fingerprint of what iw last put in the agent's box, and Shown
	// that of the question that iw answer has shown since.
	Message string `json:"message,omitempty"`
	Shown   string `json:"shown,omitempty"`
}

// Busy reports whether an agent in this state is in the middle of a turn.
func Busy(state port.AgentState) bool { return state == port.Working || state == port.Blocked }

// RecordMessage notes that a message is about to go to the agent.
func (r *Run) RecordMessage(now time.Time) {
	if r.State == port.Idle && r.settlesIn(now) == 0 && !r.Turn.Unanswered {
		r.Turn.Owed = 0
	}
	// A blocked agent takes the text for its answer, within the present turn.
	if r.State != port.Blocked {
		r.Turn.Owed++
	}
	r.Turn.Sent = now
	r.Turn.Shown = ""
	r.Turn.Drawn = Busy(r.State)
	r.Turn.Unanswered = r.State != port.Working
}

// RecordTaken notes that the agent has taken the text of that message out of its box.
// A command of its own may begin no turn, so that is all the reaction that it owes.
func (r *Run) RecordTaken(text string, now time.Time) {
	r.Turn.Message = Fingerprint(text)
	if IsCommand(text) && r.Turn.Unanswered {
		r.Turn.Unanswered = false
		r.Since = now
	}
}

// RecordReport records a state that the agent itself reported.
func (r *Run) RecordReport(state port.AgentState, now time.Time) {
	if state == r.State && state != port.Unknown && r.Turn.Unanswered {
		// An agent that reports only the ends of its turns says the same again.
		r.Turn.Unanswered = false
		r.Since = now
	}
	if state != r.State {
		r.enter(state, now)
		r.Seq = 0
		r.Since = now
	}
	r.Learnt = now
}

// RecordListing records the backend's view, asked for at the given time, and reports whether
// the run has changed. A caller that has been polling sets live: a change without
// a time of its own is then taken to have happened just now.
func (r *Run) RecordListing(listed port.Agent, asked time.Time, live bool) bool {
	if r.Learnt.After(asked) || listed.State == r.State && listed.Seq == r.Seq {
		return false
	}
	// The same state under a new number means that changes in between were missed.
	missed := listed.State == r.State && r.Seq != 0
	if missed && Busy(listed.State) {
		r.Turn.Unanswered = false
	} else if missed && listed.State == port.Idle {
		r.enter(port.Working, asked)
	}
	if missed || listed.State != r.State {
		r.enter(listed.State, asked)
		r.Since = listed.Since
		if r.Since.IsZero() && live {
			r.Since = asked
		}
	}
	r.Seq = listed.Seq
	r.Learnt = asked
	return true
}

func (r *Run) enter(state port.AgentState, now time.Time) {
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
		r.endTurn(now)
	}
	r.State = state
}

func (r *Run) endTurn(now time.Time) {
	if r.Turn.Open {
		r.Finished = now
	}
	r.Turn.Open = false
}

// RecordScreen records a state that was decided from a sight of the agent's screen,
// and reports whether the run has changed. live is as for RecordListing.
//
// A screen shows neither a short turn nor which message a turn is for, so the
// transcript counts the turns where there is one.
func (r *Run) RecordScreen(state port.AgentState, sight Sight, live bool) bool {
	if r.Learnt.After(sight.Taken) {
		return false
	}
	before := *r
	turn := sight.Conversation.Turn
	r.Recognised = true
	r.Kind = cmp.Or(r.Kind, sight.Kind)
	r.Transcript = cmp.Or(sight.Conversation.Path, r.Transcript)
	// The prompt's turn from before a restart, as behind a trust dialog, does not count.
	if sight.Screen.Restarting && r.Turn.Sent.Equal(r.Started) {
		r.Turn = Turn{Sent: r.Started, Unanswered: true, Owed: 1, Began: sight.Taken, Message: r.Turn.Message}
	}
	begun := turn.Began.After(r.Turn.Began) && turn.Began.After(r.Started)
	if begun {
		r.Turn.Began = turn.Began
		r.Turn.Drawn = false
		r.Turn.Open = true
		r.Turn.Owed = max(r.Turn.Owed-1, 0)
		r.Turn.Unanswered = r.Turn.Unanswered && turn.Began.Before(r.Turn.Sent)
	}
	if r.showsTurn(state, sight) {
		r.Turn.Open = true
		r.Turn.Unanswered = false
	}
	r.Turn.Drawn = r.Turn.Drawn || Busy(state) && r.Turn.Open
	const redraw = 500 * time.Millisecond
	if Busy(state) && turn.Over && !r.Turn.Unanswered && sight.Taken.Sub(sight.Conversation.Modified) > redraw {
		r.Turn.Background = sight.Conversation.turnID()
	}
	since := sight.changeTime(state, live)
	if state == port.Idle {
		if r.Turn.Open && r.Transcript == "" && r.Turn.Sent.After(r.Started) {
			r.Turn.Owed = max(r.Turn.Owed-1, 0)
		}
		r.endTurn(cmp.Or(since, sight.Taken))
		r.Report = ""
	}
	if state != r.State || begun && state == port.Idle {
		r.State = state
		r.Seq = 0
		r.Since = since
		r.Learnt = sight.Taken
	}
	return !reflect.DeepEqual(*r, before)
}

// showsTurn reports whether a state on the screen is that of a turn. An agent may also look
// busy while it starts up, so for its prompt iw prefers the word of a transcript.
func (r *Run) showsTurn(state port.AgentState, sight Sight) bool {
	const longestStartUp = 5 * time.Second
	switch {
	case !r.Turn.Unanswered || r.Turn.Sent.After(r.Started):
		return state == port.Working
	case r.Transcript != "":
		return false
	case len(r.Globs) == 0:
		return state == port.Working || sight.Screen.Question != nil && !sight.Screen.Question.Trust
	}
	return state == port.Working && (r.State == port.Idle || r.State == port.Working && sight.Taken.Sub(r.Learnt) > longestStartUp)
}

// settlesIn is how much longer an idle state must hold to be the end of the
// latest message's turn.
func (r Run) settlesIn(now time.Time) time.Duration {
	if r.Turn.Owed == 0 {
		return 0
	}
	return max(cmp.Or(r.Since, r.Learnt).Add(settleTime).Sub(now), r.Turn.Sent.Add(settleTime).Sub(now), 0)
}
