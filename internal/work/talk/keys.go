package talk

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

// pressKeys goes at a person's pace: an agent reads Esc and a key at once as Alt with that key.
func (a addressee) pressKeys(ctx context.Context, caller *op.Caller, req AnswerRequest) error {
	const keyInterval = 200 * time.Millisecond
	t, err := a.terminal()
	if err != nil {
		return err
	}
	if err := a.readyForKeys(ctx, t, caller, req); err != nil {
		return err
	}
	if a.State == port.Blocked {
		var answer agent.Event = agent.Answered{}
		if !a.ByScreen { // a wait then gives the agent the time to read it
			answer = agent.Sent{}
		}
		if _, err := a.note(ctx, answer); err != nil {
			return err
		}
	}
	for _, key := range req.Keys {
		if err := t.press(ctx, key); err != nil {
			return err
		}
		if err := run.Pause(ctx, keyInterval); err != nil {
			return err
		}
	}
	if a.State == port.Blocked {
		caller.Emit(a.answered(fmt.Sprint("keys ", req.Keys)))
	}
	if _, err := a.note(ctx, agent.AnswerTaken{}); err != nil {
		return err
	}
	now, _ := t.look(ctx) // the keys may have closed the pane
	if a.State != port.Blocked || a.stillAsks(now) {
		return nil
	}
	return a.forgetShown(ctx, caller)
}

// stillAsks reports whether a later reading of the screen has the agent's question, as it does after an arrow key.
func (a addressee) stillAsks(now screen.Reading) bool {
	if q := a.Question(); q != nil {
		return q.Within(now.Question)
	}
	return now.LastRow == a.Observation.Screen.LastRow
}

// readyForKeys fails if the keys might not reach the agent, or might approve a question that the user does not mean.
func (a addressee) readyForKeys(ctx context.Context, t terminal, caller *op.Caller, req AnswerRequest) error {
	if err := a.ensureInFront(ctx); err != nil {
		return err
	}
	mayApprove := a.mayApprove(req.Keys)
	if mayApprove && a.State == port.Blocked {
		if err := a.checkMeant(caller, req); err != nil {
			return err
		}
	}
	q := a.Question()
	if q == nil || q.FromTitle {
		return nil
	}
	err := t.pauseBeforeAnswer(ctx, q.Same)
	if !mayApprove && fault.Is(err, codeQuestionChanged) {
		return nil
	}
	return err
}

// mayApprove is false if keys is empty, or is just what closes this agent's questions. That is
// safe to press at any question, even one whose text keeps changing.
func (a addressee) mayApprove(keys []port.Key) bool {
	return len(keys) > 0 && !slices.Equal(keys, a.kinds.Of(a.Kind).DeclineKeys())
}
