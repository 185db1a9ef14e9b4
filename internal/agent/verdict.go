package agent

import (
	"slices"
	"time"

	"github.com/iterative-works/iw/port"
)

// Verdict is how a wait stands.
type Verdict int

// Every verdict but Pending ends the wait. A Silent agent has no state, and a
// Deaf one has shown no sign of its latest message.
const (
	Pending Verdict = iota
	Reached
	Blocked
	Exited
	Silent
	Deaf
)

// Listens is false while a message would come too soon: the agent is coming up,
// or is about to act on an earlier one, perhaps with a question.
func (v View) Listens(now time.Time, patience time.Duration) bool {
	switch r := v.Run; {
	case r == nil:
		return true
	case v.State == port.Unknown:
		return !r.Launched || now.Sub(r.Started) >= patience
	default:
		return v.State != port.Idle || !r.Turn.Unanswered || r.settlesIn(now) == 0
	}
}

// Judge decides a wait for one of the states in until. Patience is how long the
// agent may take to show a state, or to react.
func (v View) Judge(until []port.AgentState, now time.Time, patience time.Duration) Verdict {
	var run Run
	if v.Run != nil {
		run = *v.Run
	}
	wanted := slices.Contains(until, v.State)
	overdue := !slices.ContainsFunc([]time.Time{run.Started, run.Turn.Sent, v.Since}, func(t time.Time) bool { return now.Sub(t) < patience })
	// An exit shows without any help from the agent.
	needsState := !slices.Contains(until, port.Exited)
	switch {
	case v.State == port.Exited && !wanted:
		return Exited
	case v.State == port.Unknown && overdue && needsState:
		return Silent
	case v.State == port.Unknown:
		return Pending
	case v.State != port.Exited && v.State != port.Working && run.Turn.Unanswered:
		if overdue && v.State == port.Blocked {
			break // the question is still open
		}
		if overdue && needsState {
			return Deaf
		}
		return Pending
	case v.State == port.Idle && run.settlesIn(now) > 0:
		return Pending
	}
	switch {
	case wanted:
		return Reached
	case v.State == port.Blocked:
		return Blocked
	}
	return Pending
}
