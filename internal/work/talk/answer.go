package talk

import (
	"cmp"
	"context"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

const codeNoQuestion fault.Code = "no_question"

// AnswerRequest says how to answer. With neither Choice nor Keys, the question is only shown.
type AnswerRequest struct {
	Target
	// Choice is yes, no or a number.
	Choice string
	Keys   []port.Key
	// To is the question that the user has before them. If it is nil, that is the
	// one that iw answer last showed, or else whichever is open.
	To *project.QuestionReport
}

// Answered is the result of iw answer.
type Answered struct {
	Key string `json:"key"`
	// Question was open when the command began.
	Question *project.QuestionReport `json:"question"`
	// Choice is the one that was picked.
	Choice *screen.Choice `json:"choice"`

	Outcome AnswerOutcome `json:"-"`
	// Hint says how to answer a question that was only shown.
	Hint string `json:"-"`
}

// AnswerOutcome is what Answer has done.
type AnswerOutcome int

// A question is Closed if it was dismissed without a choice.
const (
	Pressed AnswerOutcome = iota
	Shown
	Chosen
	Closed
)

// Answer shows or answers the question of an issue's agent.
func Answer(ctx context.Context, p *project.Project, caller *op.Caller, checkout *project.Checkout, opts AnswerRequest) (Answered, error) {
	lock, err := checkout.AgentDir().LockInput(ctx)
	if err != nil {
		return Answered{}, err
	}
	defer lock.Release()
	ready := func(s observation) bool { return len(opts.Keys) > 0 || s.readyForMessage(p) }
	s, err := awaitAgent(ctx, p, caller, checkout, "", ready)
	if err != nil {
		return Answered{}, err
	}
	if s.State == port.Exited || s.Pane == "" {
		return Answered{}, exitedError(checkout.Key, s.Kind, "")
	}
	result := Answered{Key: checkout.Key, Question: project.ReportAgent(s.View).Question}
	t, err := terminalOf(p, checkout, s)
	q := s.Question()
	switch {
	case err != nil:
	case len(opts.Keys) > 0:
		err = pressKeys(ctx, checkout, s, t, opts.Keys)
	case s.State != port.Blocked:
		err = fault.New(codeNoQuestion, "%s is %s in %s, and iw sees no question", s.Kind, s.State, checkout.Key).
			WithHint("Look with 'iw read %s'", checkout.Key)
	case q == nil:
		result.Outcome = Shown
		result.Question = cmp.Or(result.Question, &project.QuestionReport{Choices: []screen.Choice{}})
		result.Hint, err = unreadableQuestion(checkout.Key, s, opts.Choice)
	case opts.Choice == "":
		result.Outcome = Shown
		result.Hint = answerHint(checkout.Key, q)
		err = s.recordShown(ctx, fingerprintOf(result.Question))
	case !s.userKnows(result.Question, opts.To):
		_ = s.recordShown(ctx, fingerprintOf(result.Question)) // the error shows it
		err = t.changed(q)
	default:
		result.Choice, err = t.choose(ctx, q, opts.Choice)
		if err == nil {
			result.Outcome = Closed
			answer := opts.Choice
			if result.Choice != nil {
				result.Outcome = Chosen
				answer = result.Choice.Label
			}
			caller.Emit(event.Answered{Key: checkout.Key, Agent: s.Kind, Answer: answer})
			err = s.recordShown(ctx, "")
		}
	}
	return result, err
}

// unreadableQuestion is for an agent that only reports that it is blocked.
func unreadableQuestion(key string, s observation, choice string) (string, error) {
	hint := "See it with 'iw read " + key + "', and press keys with 'iw answer " + key + " --keys KEY...'"
	if !s.ByScreen {
		hint += ", or type a line with 'iw send " + key + " --force TEXT'"
	}
	if choice != "" {
		return "", fault.New(codeNoChoice, "iw cannot read the choices that %s offers in %s, so it answered nothing", s.Kind, key).WithHint("%s", hint)
	}
	return hint, nil
}

// pressKeys goes at a person's pace: an agent reads Esc and a key at once as Alt with that key.
func pressKeys(ctx context.Context, checkout *project.Checkout, s observation, t terminal, keys []port.Key) error {
	if s.State == port.Blocked && !s.ByScreen {
		if _, err := s.recordMessage(ctx, checkout); err != nil {
			return err
		}
	}
	for _, key := range keys {
		if err := t.press(ctx, key); err != nil {
			return err
		}
		if err := run.Pause(ctx, 200*time.Millisecond); err != nil {
			return err
		}
	}
	return s.recordShown(ctx, "")
}

// userKnows reports whether the open question is the one that the user means.
func (s observation) userKnows(open, meant *project.QuestionReport) bool {
	if meant != nil {
		return fingerprintOf(meant) == fingerprintOf(open)
	}
	return s.Run == nil || s.Run.Turn.Shown == "" || s.Run.Turn.Shown == fingerprintOf(open)
}

func fingerprintOf(report *project.QuestionReport) string {
	q := screen.Question{Text: report.Text, Choices: report.Choices}
	return agent.Fingerprint(q.String())
}

func (s observation) recordShown(ctx context.Context, fingerprint string) error {
	if s.Run == nil {
		return nil
	}
	return s.agentPane.StateDir.Update(ctx, func(r *agent.Record) error {
		if run := r.Of(s.Run.Owner); run != nil {
			run.Turn.Shown = fingerprint
		}
		return nil
	})
}
