package agent

import (
	"cmp"
	"time"

	"github.com/iterative-works/iw/port"
)

// Evidence is all that bears on the state of an agent whose process lives.
type Evidence struct {
	// Run has the agent's reports. It is zero if only the backend knows the agent.
	Run Run
	// Listed is the backend's view: the last report, or the backend's own guess.
	Listed port.AgentState
	// Sight is zero if nobody looked.
	Sight Sight
}

// ByScreen reports whether the screen outranks the reports. It does not for a
// program that reads lines, whatever kind it claims to be.
func (e Evidence) ByScreen() bool {
	return e.Run.Recognised || e.Sight.Screen.State() != port.Unknown || e.Sight.HasRules && e.Sight.FullScreen
}

// State decides what the agent is doing. It does no I/O.
func (e Evidence) State() port.AgentState {
	shown := e.Sight.Screen.State()
	switch {
	case shown == port.Idle && e.Sight.Conversation.SubAgents:
		return port.Working
	case shown != port.Unknown:
		return shown
	case e.Run.Recognised && e.Sight.Taken.IsZero():
		return e.Run.State
	case e.ByScreen():
		return e.withoutScreen()
	case e.Listed == port.Idle && e.Sight.HasRules && e.mereGuess():
		return port.Unknown
	}
	return e.Listed
}

// withoutScreen is the state behind a screen that matches no rule. That may be a
// dialog which iw has never met, so nothing makes it idle.
func (e Evidence) withoutScreen() port.AgentState {
	switch {
	case Busy(e.Run.Report):
		return e.Run.Report
	case Busy(e.Listed) && !e.Run.Reported:
		return e.Listed
	case e.Run.Turn.Open && e.Sight.Conversation.InTurn():
		return port.Working
	}
	return port.Unknown
}

// mereGuess reports whether Listed may be only what a backend says of any screen
// that it cannot read: the agent has reported nothing, and no turn has been seen.
func (e Evidence) mereGuess() bool {
	return !e.Run.Started.IsZero() && !e.Run.Reported && !e.Run.Turn.Open && e.Run.Finished.IsZero()
}

// Failed reports whether the agent is idle after a turn that ended in an error.
func (e Evidence) Failed() bool {
	turn := e.Sight.Conversation.Turn
	switch {
	case e.State() != port.Idle:
		return false
	case turn.Over || turn.Failed:
		return turn.Failed && turn.Began.After(e.Run.Started) && !turn.Began.Before(e.Run.Turn.Sent)
	}
	// An interrupted message may go back into the box, and leave an older error last.
	return e.Sight.Screen.Failed && Fingerprint(e.Sight.Screen.Input) != e.Run.Turn.Message
}

// finished is when the last turn of an idle agent ended, or zero if it has had none.
func (e Evidence) finished() time.Time {
	conversation := e.Sight.Conversation
	unrecorded := conversation.Turn.Began.After(cmp.Or(e.Run.Turn.Began, e.Run.Started))
	if unrecorded && conversation.Modified.After(e.Run.Finished) {
		return conversation.Modified
	}
	return e.Run.Finished
}
