package agent

import (
	"time"

	"github.com/iterative-works/iw/internal/agent/transcript"
	"github.com/iterative-works/iw/port"
)

const (
	// settleTime is how long iw waits for something that may follow an idle state: the
	// turn of a queued message, or the last lines of a transcript.
	settleTime = 2 * time.Second
	// longestStartUp is how long an agent may look busy while it only starts up.
	longestStartUp = 5 * time.Second
)

// Apply gives the state after an event. It is pure. Other packages change a
// state through StateDir, which calls it.
func Apply(s State, event Event, now time.Time) State {
	switch e := event.(type) {
	case Typed:
		s.Turn.Message = Fingerprint(e.Text)
	case Sent:
		s = s.sent(e, now)
	case NotSent:
		s.Turn.Sent = e.Before.Turn.Sent
		s.Turn.Owed = min(s.Turn.Owed, e.Before.Turn.Owed)
	case Answered:
		s.Turn.Answered = now
	case AnswerTaken:
		s.Turn.AnswerTaken = now
	case Reported:
		s = s.reported(e.State, now)
	case Observation:
		s = s.observed(e, now)
	case Exited:
		if s.unfinished() && !e.Crashed {
			s.Finished = now
		}
		s.Crashed = e.Crashed
		s = s.enter(port.Exited, now)
	case replaced:
		s.Turn.Began = e.earlier.Turn.Began
		s.Finished = later(e.earlier.Finished, e.earlier.Turn.Began)
		if e.earlier.cutShort() {
			s.Finished = e.earlier.Finished
		}
	}
	return s
}

// cutShort reports, for an agent that has ended, whether it did so in the middle of a
// turn. Of one that neither reports nor has a supervisor, iw may just have missed the end.
func (s State) cutShort() bool { return s.unfinished() && (s.Launched || s.Report != "") }

func (s State) sent(message Sent, now time.Time) State {
	// Earlier messages that got no turn of their own have joined another's.
	if s.Current == port.Idle && !s.Unanswered() && !now.Before(s.settlesAt()) {
		s.Turn.Owed = 0
	}
	if message.Again {
		s.Turn.Owed = max(s.Turn.Owed-1, 0)
	}
	switch {
	case s.Current == port.Blocked && !s.Recognised: // it takes the text for its answer, within the present turn
		s.Turn.Answered = now
	case !message.Command:
		s.Turn.Owed++
	}
	s.Turn.Sent = now
	return s
}

func (s State) reported(state port.AgentState, now time.Time) State {
	repeated := state == s.Report && s.Report == s.Current
	s.Report = state
	switch {
	case s.Recognised && s.Launched: // hooks miss a denial and Esc, and the supervisor does not
		return s
	case repeated && state == port.Idle && s.Unanswered(): // an agent that reports only the ends of its turns
		s.Turn.Began = now
		s.Finished = now
		s.Since = now
	case repeated && s.Turn.Sent.After(s.Since):
		s.Since = now
	}
	return s.follow(state, now)
}

func (s State) observed(o Observation, now time.Time) State {
	switch {
	case s.Current == port.Exited || now.Before(s.Since): // the observation is older than the state
		return s
	case s.readsScreen(o) && !o.Taken.IsZero():
		return s.read(o, now)
	case s.Recognised || s.Report != "" || o.Listed == nil:
		return s
	}
	return s.listed(o, now)
}

// listed takes the state from the backend's listing. It is for an agent whose screen iw cannot read, and
// that has never reported.
func (s State) listed(o Observation, now time.Time) State {
	listed := *o.Listed
	// A backend that detects agents says idle of any screen that it cannot read.
	if listed.State == port.Idle && o.HasRules && !s.HadTurn() && !s.Started.IsZero() {
		listed.State = port.Unknown
	}
	if listed.Seq < s.Seq {
		return s
	}
	at := s.timeOfChange(listed.Since, now)
	// The same state under a new number means that the changes in between were missed.
	if listed.State == s.Current && listed.Seq > s.Seq && s.Seq != 0 && listed.State != port.Unknown {
		s = s.follow(port.Working, at)
		s.Since = at
	}
	s.Seq = listed.Seq
	return s.follow(listed.State, at)
}

// read works the state out from the agent's screen, its status file and its transcript.
func (s State) read(o Observation, now time.Time) State {
	s.Recognised = true
	s.Seq = 0
	turn := o.Conversation.Turn
	// Of the turns from before this run, only one that was cut short matters.
	if turn.Began.After(s.Turn.Began) && (turn.Began.After(s.Started) || !turn.Over) {
		s = s.beginTurn(turn.Began)
	}
	state := s.decide(o, now)
	if !s.InTurn() && s.showsTurn(state, o, now) {
		s = s.beginTurn(now)
	}
	// The result of a sub-agent that outlasts its turn may get a turn of its own.
	if o.Conversation.SubAgents && turn.Over {
		s.Turn.Owed = max(s.Turn.Owed, 1)
	}
	if state == port.Idle && s.Report != "" {
		s.Report = port.Idle
	}
	return s.enter(state, s.timeOfChange(o.timeOf(state), now))
}

// decide weighs the evidence, from the most reliable to the least.
func (s State) decide(o Observation, now time.Time) port.AgentState {
	turn := o.Conversation.Turn
	inRun := turn.Began.After(s.Started)
	open := inRun && !turn.Over
	hint := s.hint(o)
	switch {
	case o.Screen.Question != nil: // only the screen shows every dialog
		return port.Blocked
	case Busy(o.Status.State):
		return o.Status.State
	case s.reportIsAhead(turn, now):
		return port.Working
	case o.Status.State == port.Idle || (o.Screen.Resting && open):
		// The transcript is written a moment later, and some agents write no line for Esc.
		lastSign := later(later(o.Status.Changed, turn.Began), s.Turn.Began)
		if s.InTurn() && (open || !inRun) && now.Sub(lastSign) < settleTime {
			return port.Working
		}
		return port.Idle
	case open && (turn.Question != "" || hint == port.Blocked) && o.Screen.State() == port.Unknown:
		// While the box shows, the question is yet to be drawn, or the agent is answering it by itself.
		return port.Blocked
	case open || o.Conversation.SubAgents:
		return port.Working
	case inRun && turn.Final && now.Sub(o.Conversation.Modified) < settleTime:
		// The screen lags behind. Later, a busy one may be the turn of a conversation that iw has yet to find.
		return port.Idle
	case o.Screen.State() != port.Unknown:
		return o.Screen.State()
	case inRun:
		return port.Idle
	}
	return hint
}

// reportIsAhead reports whether a hook has only just told of a turn that the transcript does not have
// yet. The screen and the status file may not show it yet either.
func (s State) reportIsAhead(latest transcript.Turn, now time.Time) bool {
	unwritten := s.InTurn() && !latest.Began.After(s.Finished)
	return s.Report == port.Working && unwritten && now.Sub(s.Turn.Began) < settleTime
}

// hint is what hooks or the backend say, if that is working or blocked. Their idle counts
// for nothing, since the screen may show a dialog that nobody knows.
func (s State) hint(o Observation) port.AgentState {
	switch {
	case Busy(s.Report):
		return s.Report
	case s.Report == "" && o.Detected && o.Listed != nil && Busy(o.Listed.State):
		return o.Listed.State
	}
	return port.Unknown
}

// showsTurn reports whether a state is the sign of a turn. Where there is a transcript,
// that alone counts the turns.
func (s State) showsTurn(state port.AgentState, o Observation, now time.Time) bool {
	startingUp := !s.HadTurn() && !s.SentSinceLaunch()
	switch {
	case o.Conversation.Path != "":
		return false
	case startingUp && o.ExpectsTranscript:
		return state == port.Working && s.Current == port.Working && now.Sub(s.Since) > longestStartUp
	case o.Screen.Question != nil:
		return s.Unanswered() && !o.Screen.Question.Trust
	}
	return state == port.Working
}

// follow enters a state that was reported or listed. iw has no transcript then, so the state itself has to
// mark the beginning of a turn.
func (s State) follow(state port.AgentState, at time.Time) State {
	// An agent that starts up may ask whether to trust the folder, before it looks at its prompt.
	begins := state == port.Working || (state == port.Blocked && s.Current == port.Idle)
	if begins && !s.InTurn() {
		s = s.beginTurn(at)
	}
	return s.enter(state, at)
}

func (s State) beginTurn(at time.Time) State {
	// During a turn, a new beginning is either that of a queued message or a better time for the same turn.
	if at.After(s.Started) && (!s.InTurn() || s.Turn.Began.Before(s.Turn.Sent)) {
		s.Turn.Owed = max(s.Turn.Owed-1, 0)
	}
	s.Turn.Began = later(at, s.Finished.Add(time.Nanosecond))
	return s
}

func (s State) enter(state port.AgentState, at time.Time) State {
	if state == port.Idle && s.InTurn() {
		s.Finished = later(at, s.Turn.Began)
		s.Since = at
	}
	if state != s.Current {
		s.Current = state
		s.Since = at
	}
	return s
}

// timeOfChange is the time that the evidence gives for a change, or now if it gives none that can be right.
func (s State) timeOfChange(given, now time.Time) time.Time {
	if given.After(s.Since) && given.After(s.Started) {
		return given
	}
	return now
}

// readsScreen reports whether iw goes by the agent's screen and files, and not by its
// reports. It does not for a program that reads lines, whatever kind that claims to be.
func (s State) readsScreen(o Observation) bool {
	return s.Recognised || o.Screen.State() != port.Unknown || o.Status.State != "" || (o.HasRules && o.FullScreen)
}
