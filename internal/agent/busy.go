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
// yet. A message stops counting once a wait for its turn would have given up.
func (v View) MayBeInTurn(now time.Time, patience time.Duration) bool {
	s := v.state()
	cameWithLaunch := !s.Turn.Sent.After(s.Started)
	switch {
	case Busy(v.State):
		return true
	case !v.Running():
		return false
	case s.Unanswered() && cameWithLaunch:
		return !v.overdue(now, SlowStart*patience)
	case v.State != port.Idle:
		return false
	case s.Unanswered():
		return !v.overdue(now, patience)
	}
	// A message that came during the last turn may get a turn of its own.
	return s.Turn.Owed > 0 && now.Before(s.settlesAt())
}
