package talk

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

const (
	codeNotTaken fault.Code = "message_not_taken"
	// CodeHasDraft is a message for an agent that has the user's unsent text in its box.
	CodeHasDraft fault.Code = "agent_has_draft"
)

// delivery puts a message into an agent's input box, and submits it only while the
// screen shows it there.
type delivery struct {
	terminal
	text string
	// busy is set when a turn is under way, whether or not the screen shows it.
	busy bool
	// replaceDraft lets the message take the place of what the user has typed.
	replaceDraft bool
	// retried is set if a killed iw may have left this very text in the box.
	retried bool
	// beforeSubmit is called once the text is in the box, and again before each further attempt to submit a command.
	beforeSubmit func() error

	// draft is what it took the place of, and left is what a failure has left in the box.
	draft, left string
}

func (d *delivery) run(ctx context.Context) error {
	// The box may come seconds after the first turn has ended, as in claude's screen-reader mode.
	empty, found, err := d.await(ctx, d.pace.giveUp, screen.Reading.HasInputOrQuestion)
	switch {
	case err != nil:
		return err
	case empty.Question != nil:
		return d.blocked(ctx, empty.Question, ", so nothing was sent")
	case !found:
		return d.notTaken(ctx, "%s shows no input box that iw knows, so nothing was sent")
	case empty.Shell:
		return fault.New(codeNotTaken, "%s is in shell mode in %s, and would run the text as a command, so nothing was sent", d.label, d.key).
			WithHint("Leave that mode in its pane, or with 'iw answer %s --keys esc'", d.address)
	}
	if agent.Fingerprint(empty.Input) == d.earlier || (d.retried && d.holds(empty)) {
		if empty, err = d.clear(ctx, empty); err != nil {
			return err
		}
	}
	filled, err := d.fill(ctx, empty)
	if err != nil {
		return err
	}
	hint := "Send or clear it in the pane, or replace it with --force"
	if d.joined(empty, filled) && d.replaceDraft {
		hint = "Clear it in the pane: iw can remove only what stands before the cursor"
		d.draft = empty.Input
		if empty, err = d.clear(ctx, filled); err != nil {
			return err
		}
		if filled, err = d.fill(ctx, empty); err != nil {
			return err
		}
	}
	if d.joined(empty, filled) {
		d.withdraw(ctx, filled)
		return fault.New(CodeHasDraft, "%s has unsent text in its box in %s, so nothing was sent:\n%s", d.label, d.key, empty.Input).WithHint("%s", hint)
	}
	return d.submit(ctx, empty)
}

func (d *delivery) joined(before, after screen.Reading) bool {
	return d.profile.Screen.Joined(before, after, d.text)
}

// fill pastes the text, and waits for the box to show it.
func (d *delivery) fill(ctx context.Context, before screen.Reading) (screen.Reading, error) {
	if before.Question != nil {
		return before, d.blocked(ctx, before.Question, ", so nothing was sent")
	}
	if err := d.paste(ctx, d.pasted()); err != nil {
		return before, err
	}
	d.left = d.text
	limit := d.pace.giveUp
	if d.holds(before) { // an empty box may suggest the very text
		limit = d.pace.retry
	}
	now, _, err := d.await(ctx, limit, func(r screen.Reading) bool {
		landed := r.HasInput && r.Input != before.Input && (d.holds(r) || d.joined(before, r))
		return landed || (r.Question != nil && !r.HasInput)
	})
	return now, err
}

// pasted is the text, with an end put to a last word on which Enter would act: it takes the
// offered completion of a command or a mention, and goes on to a new line after a backslash.
func (d *delivery) pasted() string {
	text := d.text
	if d.profile.NewlineAfterCommand && strings.HasPrefix(text, "/") {
		return text + "\n"
	}
	last := text[strings.LastIndexAny(text, " \t\n")+1:]
	if strings.HasSuffix(last, `\`) || strings.IndexAny(last, "@$#:") == 0 || (last != text && strings.HasPrefix(last, "/")) {
		return text + " "
	}
	return text
}

// submit presses the keys that send the box's text, again if the agent has missed them.
func (d *delivery) submit(ctx context.Context, empty screen.Reading) error {
	const attempts = 3
	taken := func(r screen.Reading) bool { return !r.Restarting && (!d.holds(r) || r.Input == empty.Input) }
	if err := d.beforeSubmit(); err != nil {
		return err
	}
	for attempt := range attempts {
		now, err := d.look(ctx)
		if now.Restarting { // which hides the box, and keeps its text
			now, _, err = d.await(ctx, agent.SlowStart*d.pace.giveUp, screen.Reading.HasInputOrQuestion)
		} else if err == nil && attempt == 0 && now.Question == nil && !d.holds(now) { // the screen may be half drawn
			now, _, err = d.await(ctx, d.pace.retry, func(r screen.Reading) bool { return d.holds(r) || r.Question != nil })
		}
		switch {
		case err != nil:
			return err
		case attempt > 0 && ((taken(now) && now.Question == nil) || d.inFront(ctx) != nil):
			return nil // it was only slow, or the message made it quit
		case now.Question != nil:
			return d.overtaken(ctx, now.Question)
		case !d.holds(now):
			return d.notTaken(ctx, "The input box of %s does not show the text, so it was not submitted")
		}
		// A wait gives a command only a moment to begin a turn, so that moment must count from the last Enter.
		if attempt > 0 && agent.IsCommand(d.text) {
			if err := d.beforeSubmit(); err != nil {
				return err
			}
		}
		d.left = now.Input
		queued := now.Working || (d.busy && attempt == 0)
		keys := d.profile.SubmitKeys()
		if queued {
			keys = d.profile.QueueKeys()
		}
		if err := d.press(ctx, keys...); err != nil {
			return err
		}
		if done, err := d.awaitTaken(ctx, taken, queued); done || err != nil {
			return err
		}
	}
	return d.notTaken(ctx, "%s keeps the text in its box, and does not submit it")
}

// awaitTaken returns false if the keys that submit the text seem to be lost.
func (d *delivery) awaitTaken(ctx context.Context, taken func(screen.Reading) bool, queued bool) (bool, error) {
	emptied := false
	watch := func(r screen.Reading) bool {
		emptied = emptied || (r.HasInput && taken(r))
		return taken(r)
	}
	limit := d.pace.retry
	if agent.IsCommand(d.text) { // if the keys are only late, a second Enter would choose in the menu that it opens
		limit = d.pace.giveUp
	}
	now, done, err := d.await(ctx, limit, watch)
	// An agent that is still starting up takes the keys at once, and the text later.
	if err == nil && !done && now.Working && !now.Restarting && !queued {
		now, done, err = d.await(ctx, agent.SlowStart*d.pace.giveUp, watch)
	}
	if done && queued && !emptied && now.Question != nil && !agent.IsCommand(d.text) {
		return true, d.blocked(ctx, now.Question, ". The question came as the text was submitted, so that may still be in its box")
	}
	return done, err
}

// overtaken is the error for a question that has come up since the paste.
func (d *delivery) overtaken(ctx context.Context, q *screen.Question) error {
	// The paste may still land, in a box that then shows below the question.
	now, landed, _ := d.await(ctx, d.pace.retry/2, d.holds)
	if !landed {
		return d.blocked(ctx, q, ", so nothing was sent. The text may be left in its box, where the next send replaces it")
	}
	d.withdraw(ctx, now)
	return d.blocked(ctx, q, ", so nothing was sent")
}

// blocked is the error for a question that has only just come up. It quotes the question once the
// agent has finished drawing it, since iw remembers that quote and compares an answer with it.
func (d *delivery) blocked(ctx context.Context, q *screen.Question, consequence string) error {
	_ = run.Pause(ctx, d.pace.redraw) // the question is the failure to tell
	now, drawn, _ := d.await(ctx, d.pace.retry, func(r screen.Reading) bool { return r.Question != nil && !r.Question.FromTitle })
	if drawn {
		q = now.Question
	}
	return d.blockedError(q, consequence)
}

func (d *delivery) holds(r screen.Reading) bool {
	return r.HasInput && d.profile.Screen.Holds(r.Input, d.text)
}

// withdraw takes the text out of the box again. If it fails, the text counts as left there.
func (d *delivery) withdraw(ctx context.Context, filled screen.Reading) {
	if d.press(ctx, backspaces(d.profile.Screen.Length(filled.Input, d.pasted()))...) != nil {
		return
	}
	if _, changed, _ := d.await(ctx, d.pace.retry, func(r screen.Reading) bool { return r.Input != filled.Input }); changed {
		d.left = ""
	}
}

// clear empties the box. Only an empty one stays as it is under Backspace.
func (t terminal) clear(ctx context.Context, now screen.Reading) (screen.Reading, error) {
	for now.HasInput && now.Input != "" {
		before := now.Input
		const hiddenBlanks = 8
		keys := append(t.profile.EndKeys(), backspaces(utf8.RuneCountInString(before)+hiddenBlanks)...)
		if err := t.press(ctx, keys...); err != nil {
			return now, err
		}
		var changed bool
		var err error
		now, changed, err = t.await(ctx, t.pace.retry/2, func(r screen.Reading) bool { return r.Input != before })
		if err != nil || !changed {
			return now, err
		}
	}
	return now, nil
}

func backspaces(count int) []port.Key { return slices.Repeat([]port.Key{port.KeyBackspace}, count) }

// notTaken shows the end of the screen, since iw cannot say what is on it. The
// format has a place for the agent's label.
func (t terminal) notTaken(ctx context.Context, format string) error {
	screens, _ := t.Screens(ctx, t.pane)
	return fault.New(codeNotTaken, format+". Its screen ends with:\n%s", t.label, screen.Tail(screens[t.pane], 12)).
		WithHint("Go there with 'iw open %s', or press keys with 'iw answer %s --keys KEY...'", t.key, t.address)
}
