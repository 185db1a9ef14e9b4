package agent

import (
	"time"

	"github.com/iterative-works/iw/port"
)

// BusyReason says why the agent's worktree must be left alone, in words that follow the
// agent's name. It is empty if there is no reason.
func (v View) BusyReason(now time.Time, patience time.Duration) string {
	switch {
	case Busy(v.State):
		return "is " + string(v.State)
	case v.MayBeInTurn(now, patience):
		return "has just been sent a message"
	case v.Jobs:
		return "is running a background job"
	}
	return ""
}

// MayBeInTurn reports whether the agent is busy, or has a message whose turn does not show
// yet. A message that the agent does not react to stops counting after patience. Before
// the agent's first turn, it counts SlowStart times as long.
func (v View) MayBeInTurn(now time.Time, patience time.Duration) bool {
	s := v.state()
	switch {
	case Busy(v.State):
		return true
	case !v.Running():
		return false
	case s.Unanswered() && !s.HadTurn():
		return !v.overdue(now, SlowStart*patience)
	case s.Unanswered():
		return !v.overdue(now, patience)
	}
	// A message that came during the last turn may get a turn of its own.
	return v.State == port.Idle && s.Turn.Owed > 0 && now.Before(s.settlesAt())
}
