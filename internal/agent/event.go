package agent

import "github.com/iterative-works/iw/port"

// Event is something that bears on an agent's state: an Observation, or one of the types below.
type Event interface{ isEvent() }

// Typed is text that iw is about to put in the agent's box, or has had to leave there.
type Typed struct{ Text string }

// Sent is a message that iw is about to submit.
type Sent struct {
	// Command is set for a command of the agent's own, which need not begin a turn.
	Command bool
	// Again is set for a message that is on record already, and has not reached the agent.
	Again bool
}

// NotSent takes a Sent back. Before is the state ahead of that.
type NotSent struct{ Before State }

// AnswerTaken is the end of an answer. The next question may follow at once, with no other state in between.
type AnswerTaken struct{}

// Answered is an answer that iw is about to give to a question.
type Answered struct{}

// Reported is a state that the agent has reported by 'iw agent report'.
type Reported struct{ State port.AgentState }

// Exited is the end of the agent's process, in a terminal that is still there.
type Exited struct{ Crashed bool }

// replaced is the start of a run that takes the place of one which has ended.
type replaced struct{ earlier State }

func (Typed) isEvent()       {}
func (Sent) isEvent()        {}
func (NotSent) isEvent()     {}
func (AnswerTaken) isEvent() {}
func (Answered) isEvent()    {}
func (Reported) isEvent()    {}
func (Exited) isEvent()      {}
func (replaced) isEvent()    {}
func (Observation) isEvent() {}
