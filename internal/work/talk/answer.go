package talk

import (
	"cmp"
	"context"
	"fmt"
	"slices"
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

const (
	codeNoQuestion    fault.Code = "no_question"
	codeAnswerByAgent fault.Code = "answer_by_agent"
)

// AnswerRequest says how to answer. With neither Choice nor Keys, the question is only shown.
type AnswerRequest struct {
	// Target's zero value is the agent that is blocked, if one is.
	Target
	// Choice is yes, no or a number.
	Choice string
	Keys   []port.Key
	// To is the question that the user has before them. If it is nil, that is the
	// one that iw answer last showed, or else whichever is open.
	To *project.QuestionReport
	// FromAgent is the result of CallingAgent. Such a caller may only see the question.
	FromAgent string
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

// CallingAgent is the kind of the agent that has run this command. It is empty if none
// has, or if the user's own config lets agents answer.
func CallingAgent(ctx context.Context, p *project.Project) string {
	if p.Config.AgentsMayAnswer {
		return ""
	}
	var runs []agent.Run
	issues, _ := p.Checkouts(ctx) // without them, iw still knows launched agents and known kinds
	for _, issue := range issues {
		record, _ := issue.AgentDir().Read()
		runs = append(runs, record.Runs...)
	}
	return agent.Ancestor(p.Config.Kinds, runs)
}

func answerByAgentError(caller, key string) error {
	return fault.New(codeAnswerByAgent, "This command was run by an agent (%s), and only the user answers the questions in %s", caller, key).
		WithHint("Ask the user to run 'iw answer %s'. They can allow it with 'agentsMayAnswer = true' in their own config", key)
}

// Answer shows or answers the question of an issue's agent.
func Answer(ctx context.Context, p *project.Project, caller *op.Caller, issue *project.Checkout, req AnswerRequest) (Answered, error) {
	pressesKeys := len(req.Keys) > 0
	if req.FromAgent != "" && (pressesKeys || req.Choice != "") {
		return Answered{}, answerByAgentError(req.FromAgent, issue.Key)
	}
	lock, err := issue.AgentDir().LockInput(ctx)
	if err != nil {
		return Answered{}, err
	}
	defer lock.Release()
	req.preferBlocked = true
	ready := func(a addressee) bool { return (pressesKeys && a.Question() == nil) || a.readyForMessage() }
	a, err := awaitAgent(ctx, p, caller, issue, req.Target, ready)
	if err != nil {
		return Answered{}, err
	}
	if a.State == port.Exited || a.Pane == "" {
		return Answered{}, a.exitedError("")
	}

	result := Answered{Key: issue.Key, Question: project.ReportAgent(a.View).Question}
	switch {
	case pressesKeys:
		err = a.pressKeys(ctx, caller, req.Keys)
	case a.State != port.Blocked:
		err = fault.New(codeNoQuestion, "%s is %s in %s, and iw sees no question", a.Kind, a.State, issue.Key).WithHint("Look with 'iw read %s'", issue.Key)
	case req.Choice == "":
		result.Outcome = Shown
		result.Question = cmp.Or(result.Question, &project.QuestionReport{Choices: []screen.Choice{}})
		result.Hint = a.answerHint()
		err = a.noteShown(ctx)
	default:
		result.Outcome = Closed
		if result.Choice, err = a.choose(ctx, caller, req); result.Choice != nil {
			result.Outcome = Chosen
		}
		if err == nil && result.Choice != nil && a.Question().Cut {
			caller.Warn("The question was cut off on the screen of %s, so iw had seen only a part of it", a.Kind)
		}
	}
	return result, err
}

// choose gives the open question its answer, if that is the question which the user means.
func (a addressee) choose(ctx context.Context, caller *op.Caller, req AnswerRequest) (*screen.Choice, error) {
	if a.Question() == nil {
		return nil, fault.New(codeNoChoice, "iw cannot read the choices that %s offers in %s, so it answered nothing", a.Kind, a.issue.Key).WithHint("%s", a.answerHint())
	}
	t, err := a.terminal()
	if err != nil {
		return nil, err
	}
	if meant := a.meantQuestion(req); meant != "" && meant != a.openQuestion() {
		_ = a.noteShown(ctx) // the error shows it
		return nil, t.changed(a.Question())
	}
	if _, err := a.note(ctx, agent.Answered{}); err != nil {
		return nil, err
	}
	choice, err := t.choose(ctx, a.Question(), req.Choice)
	if err != nil {
		return nil, err
	}
	answer := req.Choice
	if choice != nil {
		answer = choice.Label
	}
	caller.Emit(a.answered(answer))
	_, err = a.note(ctx, agent.Shown{})
	return choice, err
}

// answered names the question too, since that may have come and gone between two looks of the supervisor.
func (a addressee) answered(answer string) event.Answered {
	return event.Answered{Key: a.issue.Key, Agent: a.Kind, Question: a.QuestionText(), Answer: answer}
}

// pressKeys goes at a person's pace: an agent reads Esc and a key at once as Alt with that key.
func (a addressee) pressKeys(ctx context.Context, caller *op.Caller, keys []port.Key) error {
	const keyInterval = 200 * time.Millisecond
	t, err := a.terminal()
	if err != nil {
		return err
	}
	if err := a.ensureInFront(ctx); err != nil {
		return err
	}
	if q := a.Question(); q != nil && !q.FromTitle {
		if err := t.awaitKeys(ctx, q); err != nil {
			return err
		}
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
	for _, key := range keys {
		if err := t.press(ctx, key); err != nil {
			return err
		}
		if err := run.Pause(ctx, keyInterval); err != nil {
			return err
		}
	}
	if a.State == port.Blocked {
		caller.Emit(a.answered(fmt.Sprint("keys ", keys)))
	}
	_, err = a.note(ctx, agent.Shown{})
	return err
}

// answerHint says how to answer a blocked agent.
func (a addressee) answerHint() string {
	key := a.issue.Key
	if q := a.Question(); q != nil {
		return answerHint(key, q)
	}
	hint := "See it with 'iw read " + key + "', and press keys with 'iw answer " + key + " --keys KEY...'"
	if !a.ByScreen {
		hint += ", or type a line with 'iw send " + key + " --force TEXT'"
	}
	return hint
}

// meantQuestion is the fingerprint of the question that the user has seen, or empty if iw knows of none.
func (a addressee) meantQuestion(req AnswerRequest) string {
	if req.To != nil {
		return agent.Fingerprint(req.To.String())
	}
	// Unless the user names an agent, they mean what they were shown, whichever of the issue's agents asked that.
	named := req.Agent != "" || req.Pane != ""
	for _, run := range a.shownRuns() {
		if !named || run.Pane == a.Pane {
			return run.Turn.Shown
		}
	}
	return ""
}

// shownRuns are those of the issue's living agents whose question iw answer has shown.
func (a addressee) shownRuns() []agent.Run {
	record, _ := a.issue.AgentDir().Read() // the note that follows tells of a failure
	return slices.DeleteFunc(record.Runs, func(run agent.Run) bool { return run.Turn.Shown == "" || !run.Owner.Alive() })
}

func (a addressee) openQuestion() string {
	return agent.Fingerprint(project.ReportAgent(a.View).Question.String())
}

// noteShown remembers the open question in place of any earlier one, so that a later answer cannot go to another.
func (a addressee) noteShown(ctx context.Context) error {
	if a.Question() == nil {
		return nil
	}
	for _, run := range a.shownRuns() {
		if _, err := a.issue.AgentDir().Note(ctx, run.Owner, agent.Shown{}); err != nil {
			return err
		}
	}
	_, err := a.note(ctx, agent.Shown{Fingerprint: a.openQuestion()})
	return err
}
