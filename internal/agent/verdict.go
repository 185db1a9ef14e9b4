package agent

import (
	"cmp"
	"slices"
	"time"

	"github.com/iterative-works/iw/port"
)

// Verdict is how a wait stands.
type Verdict int

// Every verdict but Pending ends the wait.
const (
	Pending Verdict = iota
	Reached
	Blocked
	Exited
	// Failed is idle after a turn that ended in an error.
	Failed
	NoState
	// NoReaction is an agent that has shown no sign of its latest message.
	NoReaction
)

const (
	// transcriptLag is how long after the screen a transcript may tell that a turn is over.
	transcriptLag = 4 * time.Second
	// screenLag is how long after the transcript a screen may show that one has begun.
	screenLag = 10 * time.Second
	// startUpLag is how long after its box first shows an agent may still put up a dialog.
	startUpLag = time.Second
)

// ReadyForMessage is false while a message would come too soon: the agent is coming
// up, or is about to act on an earlier one, perhaps with a question.
func (v View) ReadyForMessage(now time.Time, patience time.Duration) bool {
	switch r := v.Run; {
	case r == nil:
		return true
	case v.ByScreen && (v.State == port.Unknown || v.State == port.Idle && r.Turn.Unanswered):
		return v.overdue(now, patience)
	case v.Question() != nil && v.Question().Trust: // claude draws it anew at first, which resets the highlight
		return now.Sub(r.Learnt) >= startUpLag
	case v.ByScreen:
		return !v.startingUp(now)
	case v.State == port.Unknown:
		return !r.Launched && !v.Sight.HasRules || now.Sub(r.Started) >= patience
	default:
		return v.State != port.Idle || !r.Turn.Unanswered || r.settlesIn(now) == 0
	}
}

// Judge decides a wait for one of the states in until. Patience is how long the
// agent may take to show a state, or to react.
func (v View) Judge(until []port.AgentState, now time.Time, patience time.Duration) Verdict {
	run := v.run()
	wanted := slices.Contains(until, v.State)
	overdue := v.overdue(now, patience)
	// An exit shows without any help from the agent.
	needsState := !slices.Contains(until, port.Exited)
	switch {
	case v.State == port.Exited && !wanted:
		return Exited
	case v.State == port.Unknown && overdue && needsState:
		return NoState
	case v.State == port.Unknown:
		return Pending
	case v.State == port.Blocked && run.Turn.Unanswered && !v.ByScreen && !overdue:
		return Pending // the message was its answer, and it has yet to read it
	case v.State == port.Idle && run.Turn.Unanswered && overdue && needsState:
		return NoReaction
	case v.State == port.Idle && (run.Turn.Unanswered || !v.settled(now)):
		return Pending
	case wanted && v.Failed:
		return Failed
	case wanted:
		return Reached
	case v.State == port.Blocked:
		return Blocked
	}
	return Pending
}

func (v View) run() Run {
	if v.Run == nil {
		return Run{}
	}
	return *v.Run
}

// overdue reports whether nothing has happened for as long as patience.
func (v View) overdue(now time.Time, patience time.Duration) bool {
	run := v.run()
	recent := func(t time.Time) bool { return now.Sub(t) < patience }
	return !slices.ContainsFunc([]time.Time{run.Started, run.Turn.Sent, v.Since}, recent)
}

// settled reports whether an idle state is more than a pause.
func (v View) settled(now time.Time) bool {
	run := v.run()
	conversation := v.Sight.Conversation
	idleFor := now.Sub(cmp.Or(run.Since, run.Learnt))
	justBegun := !run.Turn.Drawn && now.Sub(conversation.Turn.Began) < screenLag
	// An early Esc may leave no trace but the message, back in its box.
	takenBack := run.Turn.Drawn && Fingerprint(v.Sight.Screen.Input) == run.Turn.Message
	if conversation.InTurn() && !takenBack && (idleFor < transcriptLag || justBegun) {
		return false
	}
	if run.Turn.Background == conversation.turnID() && idleFor < settleTime {
		return false
	}
	return run.settlesIn(now) == 0 && !v.startingUp(now)
}

// startingUp reports whether an agent that has had no message has only just shown its box.
func (v View) startingUp(now time.Time) bool {
	run := v.run()
	young := now.Sub(run.Started) < time.Minute && run.Finished.IsZero() && run.Turn.Sent.IsZero()
	lag := startUpLag
	if run.Followed { // the slower the start, the longer its last steps
		lag = max(lag, run.Learnt.Sub(run.Started)/4)
	}
	return v.ByScreen && v.State == port.Idle && young && now.Sub(run.Learnt) < lag
}
