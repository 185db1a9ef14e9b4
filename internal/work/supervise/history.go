package supervise

import (
	"cmp"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/transcript"
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/port"
)

// history turns the successive views of one agent into the events of its issue, each once.
type history struct {
	// key follows a rename of the issue, whose worktree is dir.
	key, dir string
	emit     func(event.Event)
	// underRun is agentPane.underRun.
	underRun func(agent.State) bool
	last     agent.View
	// answered is the time of iw's latest answer that has been put down to a question.
	answered time.Time
	// counted has the tokens of each transcript at the end of its last turn.
	counted map[string]transcript.Tally
}

// tell emits what has happened between the last view and this one.
func (h *history) tell(now agent.View) {
	h.key = cmp.Or(project.RecordedKey(h.dir), h.key)
	before := h.last
	h.last = now
	sameQuestion := before.State == port.Blocked && now.State == port.Blocked && asksTheSame(before, now)
	if !sameQuestion {
		byIW := !now.Run.Turn.Answered.Equal(h.answered)
		if before.State == port.Blocked && now.State != port.Exited && !byIW {
			h.emit(event.Answered{Key: h.key, Agent: now.Kind, ByHand: true})
		}
		if before.State == port.Blocked || now.State != port.Blocked {
			h.answered = now.Run.Turn.Answered
		}
	}

	finished := now.Run.HadTurn() && now.Run.Finished.After(now.Run.Started)
	if before.Run != nil {
		finished = finished && now.Run.Finished.After(before.Run.Finished)
	}
	if finished || (now.State == port.Exited && now.Interrupted) {
		h.emit(h.turnEnded(now))
	}
	if now.State == port.Exited && (now.Run.Crashed || exitEndedTurn(now)) {
		h.emit(event.Exited{Key: h.key, Agent: now.Kind, UnderRun: h.underRun(now.Run.State)})
	}
	if now.State == port.Blocked && !sameQuestion {
		h.emit(event.Asked{Key: h.key, Agent: now.Kind, Question: now.QuestionText()})
	}
}

// exitEndedTurn reports whether the agent has quit in good order, but in the middle of a turn.
func exitEndedTurn(v agent.View) bool {
	return v.Run.Current == port.Exited && v.Run.HadTurn() && v.Run.Finished.Equal(v.Run.Since)
}

func asksTheSame(before, now agent.View) bool {
	if before.Question() != nil && now.Question() != nil {
		return before.Question().Within(now.Question())
	}
	return before.Run.Since.Equal(now.Run.Since)
}

func (h *history) turnEnded(v agent.View) event.TurnEnded {
	conversation := v.Observation.Conversation
	total, earlier := conversation.Tally.Tokens(), h.counted[conversation.Path].Tokens()
	h.counted[conversation.Path] = conversation.Tally
	return event.TurnEnded{
		Key: h.key, Agent: v.Kind, Failed: v.Failed, Interrupted: v.Interrupted,
		Exited: exitEndedTurn(v), UnderRun: h.underRun(v.Run.State),
		InputTokens: max(total.Input-earlier.Input, 0), OutputTokens: max(total.Output-earlier.Output, 0),
	}
}
