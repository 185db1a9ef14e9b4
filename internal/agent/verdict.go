package agent

import (
	"os"
	"slices"
	"time"

	"github.com/iterative-works/iw/port"
)

// Verdict is how a wait stands.
type Verdict string

// Every verdict but Pending ends the wait.
const (
	Pending Verdict = "pending"
	Reached Verdict = "reached"
	Blocked Verdict = "blocked"
	Gone    Verdict = "gone"
	// Failed is idle after a turn that ended in an error, and Interrupted after one that was cut short.
	Failed      Verdict = "failed"
	Interrupted Verdict = "interrupted"
	NoState     Verdict = "no state"
	// NoReaction is an agent that has shown no sign of its latest message.
	NoReaction Verdict = "no reaction"
)

// Patience is how long an agent may take to show a state, or to react to a message.
func Patience() time.Duration {
	if limit, err := time.ParseDuration(os.Getenv("IW_AGENT_TIMEOUT")); err == nil && limit > 0 {
		return limit
	}
	return 10 * time.Second
}

// SlowStart is how many times Patience an agent gets while it is starting up.
const SlowStart = 6

// RedrawTime is how long an agent may still change what it has just drawn: put a dialog
// over its box, or draw a dialog anew, with more rows or with its highlight reset.
const RedrawTime = time.Second

// Judge decides a wait for one of the states in until, which outlasts any question. With
// none, it waits for idle and ends at a question. Patience is how long the agent may
// take to show a state, or to react.
func (v View) Judge(until []port.AgentState, now time.Time, patience time.Duration) Verdict {
	s := v.state()
	wanted := slices.Contains(until, v.State) || (len(until) == 0 && v.State == port.Idle)
	// An exit shows without any help from the agent.
	givesUp := v.overdue(now, patience) && !slices.Contains(until, port.Exited)
	switch {
	case v.State == port.Exited && !wanted:
		return Gone
	case v.State == port.Unknown && givesUp:
		return NoState
	case v.State == port.Blocked && !v.ByScreen && s.Turn.Sent.After(s.Since) && !v.overdue(now, patience):
		return Pending // the message was its answer, and it has yet to read it
	case v.AwaitsRedraw(now):
		return Pending
	case v.State == port.Blocked && len(until) == 0:
		return Blocked
	case v.State == port.Idle && s.Unanswered() && givesUp:
		return NoReaction
	case !wanted:
		return Pending
	case v.State != port.Idle:
		return Reached
	case s.Unanswered() || now.Before(s.settlesAt()) || v.justCameUp(now) || v.outdated():
		return Pending
	case v.Interrupted:
		return Interrupted
	case v.Failed:
		return Failed
	}
	return Reached
}

// ReadyForMessage is false while a message or an answer would come too soon: the agent is
// coming up, is still drawing a question, or is about to act on an earlier message.
func (v View) ReadyForMessage(now time.Time, patience time.Duration) bool {
	s := v.state()
	idle := v.State == port.Idle
	boxIsToCome := idle && !v.Observation.Screen.HasInput && !s.HadTurn()
	// An agent that is loading its conversation may look busy, for example while it runs its hooks.
	loading := v.LoadsConversation() && v.State != port.Blocked
	switch {
	case v.Run == nil:
		return true
	case v.ByScreen && (v.State == port.Unknown || boxIsToCome || loading || (idle && s.Unanswered())):
		return v.overdue(now, patience)
	case v.ByScreen:
		return !v.justCameUp(now) && !v.AwaitsRedraw(now)
	case v.State == port.Unknown:
		return (!s.Launched && !v.Observation.HasRules) || now.Sub(s.Started) >= patience
	}
	return !idle || !s.Unanswered() || !now.Before(s.settlesAt())
}

// LoadsConversation reports whether a resumed agent does not show its conversation yet.
// A message would then reach the model without it.
func (v View) LoadsConversation() bool {
	resumed := !v.Observation.Conversation.Turn.Began.IsZero() && !v.state().HadTurn()
	return resumed && v.Observation.Screen.LacksEntry
}

// overdue reports whether nothing has happened for as long as patience.
func (v View) overdue(now time.Time, patience time.Duration) bool {
	s := v.state()
	return v.Held(now) >= patience && now.Sub(later(s.Started, s.Turn.Sent)) >= patience
}

// Held is how long the agent is known to have been in its state. Unlike Since, it
// also counts from the look that has just found the state.
func (v View) Held(now time.Time) time.Duration {
	return now.Sub(later(v.Since, v.state().Since))
}

// AwaitsRedraw reports whether the agent's files or its title say that it is blocked, and its screen
// may yet show why. Those are a moment ahead when a question comes, and behind when it goes.
func (v View) AwaitsRedraw(now time.Time) bool {
	s := v.state()
	undrawn := v.Question() == nil || v.Question().FromTitle
	return v.ByScreen && v.State == port.Blocked && undrawn && now.Sub(later(s.Since, s.Turn.Answered)) < settleTime
}

// outdated reports whether another process has recorded the end of a turn since this
// view's observation, which therefore cannot tell whether the turn has failed.
func (v View) outdated() bool {
	return v.ByScreen && (v.observed.Before(v.state().Since) || v.transcriptIsBehind())
}

// AwaitsTranscript reports whether the screen has shown the end of a turn whose answer the
// agent has yet to write. On a busy machine, qwen writes nothing until its first turn is over.
func (v View) AwaitsTranscript() bool {
	if v.Run == nil || !v.ByScreen || v.State != port.Idle {
		return false
	}
	awaitsFile := v.transcriptIsToCome() && v.Run.HadTurn() && v.observed.Sub(v.Run.Finished) < longestStartUp
	return awaitsFile || v.transcriptIsBehind()
}

// transcriptIsToCome reports whether iw knows where the agent will write its transcript, and has found none
// there yet. It knows that of an agent that it has launched, and of one whose status file it has found.
func (v View) transcriptIsToCome() bool {
	expected := (v.Run != nil && len(v.Run.Globs) > 0) || v.Observation.Status.State != ""
	return expected && v.Observation.Conversation.Path == ""
}

// transcriptIsBehind reports whether the turn that has just ended is still open in the transcript, or
// is not in it yet.
func (v View) transcriptIsBehind() bool {
	s := v.state()
	unwritten := v.Observation.Conversation.InTurn() || v.transcriptLacksTurn()
	return unwritten && s.HadTurn() && v.observed.Sub(s.Finished) < v.transcriptLag()
}

// transcriptLag is how long iw waits for the transcript to have a turn that has ended. The wait is short
// where there is a sign that no more lines will come.
func (v View) transcriptLag() time.Duration {
	switch {
	case v.Observation.Screen.Draft: // an Esc has put the message back into the box
		return settleTime
	case v.Observation.Screen.Failed:
		return settleTime
	case v.transcriptIsToCome(): // the agent may be set to write none
		return settleTime
	case v.transcriptLacksTurn() && !v.Observation.Conversation.Modified.Before(v.state().Turn.Began):
		// The agent has written something else. That is either a note that a hook of the user's has
		// refused the message, or a late line of the previous turn, which the new turn soon follows.
		return settleTime
	}
	return 30 * time.Second // on a busy disk, qwen's lines come many seconds late
}

// transcriptLacksTurn reports whether a hook has reported a turn for the latest message, and the transcript
// does not have that turn. Idle is then not to be trusted: it may come from a late SessionStart hook, or
// from a screen that is not redrawn yet.
func (v View) transcriptLacksTurn() bool {
	s, conversation := v.state(), v.Observation.Conversation
	// iw ignores the hooks of an agent that it has launched.
	reported := !s.Launched && s.Report != "" && s.Turn.Began.After(s.Turn.Sent)
	writesOne := conversation.Path != "" || v.transcriptIsToCome()
	return reported && writesOne && conversation.Turn.Began.Before(s.Turn.Sent)
}

// justCameUp reports whether an agent has only just shown its first box, or a question.
func (v View) justCameUp(now time.Time) bool {
	s := v.state()
	firstBox := v.ByScreen && v.State == port.Idle && !s.HadTurn() && s.Turn.Sent.IsZero()
	return (firstBox && now.Sub(s.Since) < RedrawTime) || v.DrawsQuestion(now)
}

// DrawsQuestion reports whether the agent's question is so new that its text may still change.
func (v View) DrawsQuestion(now time.Time) bool {
	s := v.state()
	return v.Question() != nil && now.Sub(later(s.Since, s.Turn.AnswerTaken)) < RedrawTime
}
