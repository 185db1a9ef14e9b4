package agent

import (
	"cmp"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/agent/transcript"
	"github.com/iterative-works/iw/port"
)

// View is an agent as it is now.
type View struct {
	Kind  string
	State port.AgentState
	// Since is zero when nobody saw the state begin.
	Since time.Time
	// Pane is empty when the pane has closed.
	Pane port.PaneID
	// Run is nil for an agent that only the backend knows. It has the observation applied.
	Run         *Run
	Observation Observation
	// ByScreen is set when iw goes by the agent's screen and files, and not by its reports.
	ByScreen bool
	// HasPeers is set if the issue has a running agent of another name, so that a command must say which it means.
	HasPeers bool

	// Failed is set after a turn that ended in an error, and Interrupted after one that a
	// crash or a reboot cut short. Unseen is set until the user has looked at a finished turn.
	Failed, Interrupted, Unseen bool
	// Stopped is set after a turn that the user has ended, with Esc or a refusal.
	Stopped bool
	// Delay is a retry or a usage limit that holds the agent up. It is zero if there is none.
	Delay transcript.Delay
	// Jobs is set while shell commands that the agent has started run in the background.
	Jobs bool
	// Tokens are those of all the worktree's conversations.
	Tokens transcript.Tokens

	// observed is the time of the observation, and unsaved is set if it has changed the run.
	observed time.Time
	unsaved  bool
}

// describeTurn fills in what the observation tells of a live agent's latest turn.
func (v *View) describeTurn(looked time.Time) {
	run, o := v.Run, v.Observation
	turn := o.Conversation.Turn
	inRun := turn.Began.After(run.Started)
	if v.State == port.Idle {
		v.Interrupted = run.unfinished()
		// An Esc that leaves no line in the transcript puts the message back into the box.
		backInBox := o.Screen.Draft && Fingerprint(o.Screen.Input) == run.Turn.Message
		v.Stopped = inRun && (turn.Stopped || (backInBox && !run.Unanswered()))
		v.Unseen = run.HadTurn() && run.Finished.After(looked) && !o.Watched
		// After Esc, the message may go back into the box and leave an older error last on the screen.
		v.Failed = o.Screen.Failed && Fingerprint(o.Screen.Input) != run.Turn.Message
		if turn.Over || o.Status.State != "" {
			v.Failed = turn.Failed && inRun && !run.Turn.Sent.After(run.Finished)
		}
	}
	if v.Failed || (inRun && Busy(v.State)) {
		v.Delay = turn.Delay
	}
	if v.State == port.Working && o.Screen.Retrying && v.Delay.Reason == "" {
		v.Delay.Reason = transcript.Retry
	}
	v.Jobs = o.Status.Jobs
}

// Name is what --agent calls the agent.
func (v View) Name() string {
	if v.Run != nil && v.Run.Name != "" {
		return v.Run.Name
	}
	return v.Kind
}

// Label is what a message calls the agent: its kind, or its name if it has peers, which may be of that kind too.
func (v View) Label() string {
	if v.HasPeers {
		return v.Name()
	}
	return v.Kind
}

// Question is the dialog on the agent's screen, or nil.
func (v View) Question() *screen.Question {
	if v.State != port.Blocked {
		return nil
	}
	return v.Observation.Screen.Question
}

// QuestionText is what a blocked agent asks, as well as iw can tell.
func (v View) QuestionText() string {
	q, written := v.Question(), v.Observation.Conversation.Turn.Question
	switch {
	case v.State != port.Blocked:
		return ""
	case q != nil:
		return q.Text
	case written != "":
		return written
	}
	return v.Observation.Screen.LastRow
}

// QuestionAsKnown is Question or, if iw reads no dialog on a blocked agent's screen, one that has
// only the QuestionText. It is nil unless the agent is blocked.
func (v View) QuestionAsKnown() *screen.Question {
	if v.State != port.Blocked {
		return nil
	}
	return cmp.Or(v.Question(), &screen.Question{Text: v.QuestionText()})
}

// Running reports whether there is a program in a pane to talk to.
func (v View) Running() bool {
	return v.State != port.Exited && v.Pane != "" && (v.Run == nil || !v.Run.AtPrompt)
}

// Understood reports whether iw can tell a question from a prompt for a message: it reads the
// agent's screen, or the agent reports. The backend's word is not enough, since one that
// detects agents says idle of any dialog that it does not know.
func (v View) Understood() bool {
	return v.ByScreen || (v.State != port.Unknown && v.state().Report != "")
}

// Following corrects v for a caller whose previous view was before. If that agent
// has died since, it is Exited: what the backend still lists in its pane is an old
// state or another agent's, and must not count as the end of its turn.
func (v View) Following(before View, system System) View {
	if v.Run == nil && before.Run != nil && v.Pane == before.Pane && !system.Alive(before.Run.Owner) {
		return View{Kind: before.Kind, State: port.Exited, Pane: v.Pane}
	}
	return v
}

// state is zero for an agent that only the backend knows.
func (v View) state() State {
	if v.Run == nil {
		return State{}
	}
	return v.Run.State
}

// rank is lowest for an issue's main agent.
func (v View) rank() int {
	switch {
	case v.State == port.Exited:
		return 3
	case !v.Running():
		return 2
	case !v.state().Launched:
		return 1
	}
	return 0
}

// MostUrgent is the agent that an issue shows. Among equals it is the first. There must be one.
func MostUrgent(views []View) View {
	urgency := func(v View) int {
		switch {
		case v.State == port.Blocked:
			return 4
		case v.State == port.Working:
			return 3
		case v.State == port.Idle && (v.Interrupted || v.Failed):
			return 2
		case v.Unseen:
			return 1
		}
		return 0
	}
	return slices.MaxFunc(views, func(a, b View) int { return urgency(a) - urgency(b) })
}
