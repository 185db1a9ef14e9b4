package talk

import (
	"cmp"
	"context"
	"strconv"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

const (
	codeNoChoice        fault.Code = "no_such_choice"
	codeQuestionChanged fault.Code = "question_changed"
	codeAnswerNotTaken  fault.Code = "answer_not_taken"
)

// choose gives the answer yes, no or a choice's number. It returns the choice, or
// nil if a no has closed a dialog that offers none.
func (t terminal) choose(ctx context.Context, q *screen.Question, answer string) (*screen.Choice, error) {
	q, err := t.readyForAnswer(ctx, q)
	if err != nil {
		return nil, err
	}
	index := q.Yes
	if answer == "no" {
		index = q.No
	} else if number, err := strconv.Atoi(answer); err == nil {
		index = q.Numbered(number)
	}
	switch {
	case index != screen.None && q.Several:
		return nil, fault.New(codeNoChoice, "The question takes several choices, and one number does not answer it:\n%w", t.quote(q)).WithHint("%s", t.answerHint(q))
	case index != screen.None && q.Typed:
		return &q.Choices[index], t.typeNumber(ctx, q, q.Choices[index].Number)
	case index != screen.None:
		return &q.Choices[index], t.pick(ctx, q, index)
	case answer == "no":
		return nil, t.pressDeclineKeys(ctx, q)
	}
	return nil, fault.New(codeNoChoice, "The question has no choice that is plainly '%s':\n%w", answer, t.quote(q)).
		WithHint("%s", t.answerHint(q))
}

// dismiss closes the question with the agent's key for that. It picks no choice, since
// the model may have written them.
func (t terminal) dismiss(ctx context.Context, q *screen.Question) error {
	q, err := t.readyForAnswer(ctx, q)
	if err != nil {
		return err
	}
	return t.pressDeclineKeys(ctx, q)
}

func (t terminal) pressDeclineKeys(ctx context.Context, q *screen.Question) error {
	return t.settle(ctx, q, q.Within, q.Highlighted, t.profile.DeclineKeys()...)
}

// readyForAnswer gives the question once it can take the first key of an answer.
func (t terminal) readyForAnswer(ctx context.Context, q *screen.Question) (*screen.Question, error) {
	q, err := t.activate(ctx, q)
	if err != nil {
		return nil, err
	}
	return q, t.pauseBeforeAnswer(ctx, q.Within)
}

// pauseBeforeAnswer lets the moment pass in which a new dialog ignores keys. It fails unless
// same then finds the question still there.
func (t terminal) pauseBeforeAnswer(ctx context.Context, same func(*screen.Question) bool) error {
	if err := run.Pause(ctx, t.pace.beforeAnswer); err != nil {
		return err
	}
	now, unchanged, err := t.await(ctx, t.pace.look, func(r screen.Reading) bool { return same(r.Question) })
	if err == nil && !unchanged {
		return t.changedError(now.Question)
	}
	return err
}

// activate gives the question once it has a highlight. One that shows above the box has
// none while there is text in that, so iw takes its own out.
func (t terminal) activate(ctx context.Context, q *screen.Question) (*screen.Question, error) {
	if q.Highlighted != screen.None || len(q.Choices) == 0 || q.Typed {
		return q, nil
	}
	now, err := t.look(ctx)
	switch {
	case err != nil || now.Input == "" || !q.Same(now.Question):
		return q, err
	case agent.Fingerprint(now.Input) != t.earlier:
		return q, fault.New(CodeHasDraft, "%s takes no answer in %s while this unsent text is in its box:\n%s", t.label, t.key, now.Input).
			WithHint("Send or clear it in the pane")
	}
	if _, err := t.clear(ctx, now); err != nil {
		return q, err
	}
	now, _, err = t.await(ctx, t.pace.retry, func(r screen.Reading) bool { return q.Same(r.Question) && r.Question.Highlighted != screen.None })
	if err == nil && !q.Same(now.Question) {
		err = t.changedError(now.Question)
	}
	return now.Question, err
}

// pick moves the highlight one choice at a time, and presses Enter only on seeing it on the wanted one.
func (t terminal) pick(ctx context.Context, q *screen.Question, index int) error {
	const mostMisses = 3
	same := q.Same
	if index == q.No { // only a yes depends on details that come late
		same = q.Within
	}
	misses := 0
	at := q.Highlighted
	for steps := 0; at != index; steps++ {
		if at == screen.None || misses == mostMisses || steps > 2*len(q.Choices)+mostMisses {
			return t.answerNotTaken(q, "iw cannot bring the highlight to that choice, so it answered nothing")
		}
		if err := t.press(ctx, arrow(q, at < index)); err != nil {
			return err
		}
		now, moved, err := t.await(ctx, t.pace.retry, func(r screen.Reading) bool {
			halfDrawn := !r.HasInputOrQuestion()
			return !halfDrawn && (!same(r.Question) || r.Question.Highlighted != at)
		})
		if err != nil {
			return err
		}
		if !same(now.Question) {
			return t.changedError(now.Question)
		}
		if !moved {
			misses++
		}
		if q, err = t.activate(ctx, now.Question); err != nil {
			return err
		}
		at = q.Highlighted
	}
	// A key that seemed lost may be late, and would carry the highlight further.
	if misses > 0 {
		if err := run.Pause(ctx, t.pace.retry); err != nil {
			return err
		}
	}
	return t.settle(ctx, q, same, index, port.KeyEnter)
}

// typeNumber answers a question that has no highlight, as agents show them to a screen reader.
func (t terminal) typeNumber(ctx context.Context, q *screen.Question, number int) error {
	now, err := t.look(ctx)
	if err != nil {
		return err
	}
	if !q.Same(now.Question) {
		return t.changedError(now.Question)
	}
	// Such a question takes no paste, and no Enter that comes in one read with the number.
	for _, digit := range strconv.Itoa(number) {
		if err := t.press(ctx, port.Key(digit)); err != nil {
			return err
		}
	}
	typed := func(r screen.Reading) bool { return r.Question == nil || r.Question.Number == strconv.Itoa(number) }
	if _, shown, err := t.await(ctx, t.pace.giveUp, typed); err != nil || !shown {
		return cmp.Or(err, t.answerNotTaken(q, "The question does not show the number that iw typed, so it answered nothing"))
	}
	return t.settle(ctx, q, q.Same, q.Highlighted, port.KeyEnter)
}

func arrow(q *screen.Question, forwards bool) port.Key {
	switch {
	case q.Sideways && forwards:
		return port.KeyRight
	case q.Sideways:
		return port.KeyLeft
	case forwards:
		return port.KeyDown
	}
	return port.KeyUp
}

// settle presses keys that end the question, if same finds it still there and the highlight
// is where it should be, and sees it go. They are pressed once: a second time they might
// answer a next question that looks the same.
func (t terminal) settle(ctx context.Context, q *screen.Question, same func(*screen.Question) bool, highlighted int, keys ...port.Key) error {
	now, unchanged, err := t.await(ctx, 0, func(r screen.Reading) bool { return same(r.Question) && r.Question.Highlighted == highlighted })
	if err != nil {
		return err
	}
	if !unchanged {
		return t.changedError(now.Question)
	}
	if err := t.press(ctx, keys...); err != nil {
		return err
	}
	// The same may be asked again at once, so one sight of what replaced it is enough. A
	// screen with neither box nor question may be only half drawn.
	replaced := false
	now, gone, err := t.await(ctx, t.pace.giveUp, func(r screen.Reading) bool {
		differs := !q.Within(r.Question) || r.Question.Highlighted != highlighted
		replaced = replaced || (differs && r.HasInputOrQuestion())
		return differs || replaced
	})
	switch {
	case err != nil:
		return err
	case !gone && t.inFront(ctx) == nil:
		return t.answerNotTaken(q, "The question is still there, or has been asked again")
	case now.Question != nil && now.Question.Confirm && !q.Confirm:
		return t.settle(ctx, now.Question, now.Question.Same, now.Question.Highlighted, port.KeyEnter)
	}
	return nil
}

func (t terminal) answerNotTaken(q *screen.Question, cause string) error {
	return fault.New(codeAnswerNotTaken, "%s:\n%w", cause, t.quote(q)).
		WithHint("Look with 'iw read %s'. Answer it in its pane, or with '%s --keys KEY...'", t.address, t.answerCommand(q))
}
