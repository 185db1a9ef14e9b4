package talk

import (
	"context"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/port"
)

const codeNoQuestion fault.Code = "no_question"

// AnswerOptions say how to answer. With neither Choice nor Keys, the question is only shown.
type AnswerOptions struct {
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
}

// Answer shows or answers the question of the checkout's agent.
func Answer(ctx context.Context, p *project.Project, caller *op.Caller, name string, opts AnswerOptions) (Answered, error) {
	checkout, err := p.FindPresent(ctx, name)
	if err != nil {
		return Answered{}, err
	}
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
		err = unreadableQuestion(caller, checkout.Key, s, opts.Choice)
	case opts.Choice == "":
		caller.Console.Say("%s", ui.Clean(q.String()))
		caller.Console.Note("%s", answerHint(checkout.Key, q))
		err = s.recordShown(ctx, fingerprintOf(result.Question))
	case !s.userKnows(result.Question, opts.To):
		_ = s.recordShown(ctx, fingerprintOf(result.Question)) // the error shows it
		err = t.changed(q)
	default:
		result.Choice, err = t.choose(ctx, q, opts.Choice)
		if err == nil {
			sayAnswered(caller, checkout.Key, result.Choice)
			err = s.recordShown(ctx, "")
		}
	}
	return result, err
}

func sayAnswered(caller *op.Caller, key string, choice *screen.Choice) {
	if choice == nil {
		caller.Console.Say("Closed the question in %s", key)
		return
	}
	caller.Console.Say("Answered in %s: %s", key, ui.Clean(choice.Label))
}

// unreadableQuestion is for an agent that only reports that it is blocked.
func unreadableQuestion(caller *op.Caller, key string, s observation, choice string) error {
	hint := "See it with 'iw read " + key + "', and press keys with 'iw answer " + key + " --keys KEY...'"
	if !s.ByScreen {
		hint += ", or type a line with 'iw send " + key + " --force TEXT'"
	}
	if choice != "" {
		return fault.New(codeNoChoice, "iw cannot read the choices that %s offers in %s, so it answered nothing", s.Kind, key).WithHint("%s", hint)
	}
	caller.Console.Say("%s", ui.Clean(s.Sight.Screen.LastRow))
	caller.Console.Note("%s", hint)
	return nil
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
