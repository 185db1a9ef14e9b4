package agent

import (
	"time"

	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/agent/transcript"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/port"
)

// Observation is what one look at a pane shows of the agent in it.
type Observation struct {
	// Taken is zero if nobody has looked at the screen.
	Taken time.Time
	Kind  string
	// Owner is that of the agent's run, or zero if only the backend knows the agent.
	Owner proc.ID
	// Unrecorded is the run of an agent that the user started, and that no record has yet.
	Unrecorded *Run

	// OwnProgram is set when the kind's own program runs in the pane, and FullScreen once
	// that has taken the terminal over.
	OwnProgram, FullScreen bool
	// HasRules is whether iw can read the kind's screens, and Screen what it made of this one.
	HasRules bool
	Screen   screen.Reading
	// Watched is whether the pane is in front of a user.
	Watched bool

	// Status is from the agent's own status file, and zero if it keeps none.
	Status transcript.Status
	// ExpectsTranscript is set if the agent's first turn will make one on this machine.
	ExpectsTranscript bool
	Conversation      Conversation

	// Listed is the backend's view, or nil. Detected is set if the backend works that out
	// by itself, and does not just repeat what iw has told it.
	Listed   *port.Agent
	Detected bool
}

// Observations are those of one server's panes.
type Observations map[port.PaneID]Observation

// timeOf is when the agent came into a state, or zero if its files do not tell.
func (o Observation) timeOf(state port.AgentState) time.Time {
	switch {
	case state == o.Status.State:
		return o.Status.Changed
	case state == port.Working && o.Conversation.InTurn():
		return o.Conversation.Turn.Began
	case state == port.Idle && o.Conversation.Turn.Over:
		return o.Conversation.Modified
	}
	return time.Time{}
}
