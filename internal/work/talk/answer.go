package talk

import (
	"context"
	"errors"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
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
	// To is the ID of the question that the user has before them. If it is empty, they mean
	// the one that iw has shown them, or else whichever is open.
	To string
	// FromAgent is the result of CallingAgent. Such a caller may only see the question.
	FromAgent string
}

// Answered is the result of iw answer.
type Answered struct {
	Key string `json:"key"`
	// Question is the one that was shown or answered.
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
	if req.FromAgent != "" && (len(req.Keys) > 0 || req.Choice != "") {
		return Answered{}, answerByAgentError(req.FromAgent, issue.Key)
	}
	lock, err := issue.AgentDir().LockInput(ctx)
	if err != nil {
		return Answered{}, err
	}
	defer lock.Release()
	a, err := awaitQuestion(ctx, p, caller, issue, req)
	var result Answered
	if err == nil {
		result, err = a.answer(ctx, caller, req)
	}
	_ = a.noteRequested(ctx, caller, questionIn(err)) // err is the failure to tell
	return result, err
}

// answer does what the request asks, once the agent has drawn its question.
func (a addressee) answer(ctx context.Context, caller *op.Caller, req AnswerRequest) (Answered, error) {
	var err error
	result := Answered{Key: a.issue.Key}
	if q := a.QuestionAsKnown(); q != nil {
		result.Question = a.asker().quote(q).QuestionReport
	}
	switch {
	case req.To != "" && !asks(a.View, req.To):
		err = a.notAskedError(req.To)
	case len(req.Keys) > 0:
		err = a.pressKeys(ctx, caller, req)
	case a.State != port.Blocked:
		err = fault.New(codeNoQuestion, "%s is %s in %s, and iw sees no question", a.Label(), a.State, a.issue.Key).WithHint("Look with 'iw read %s'", a.address())
	case req.Choice == "":
		result.Outcome = Shown
		result.Hint = a.answerHint()
		err = a.noteRequested(ctx, caller, a.questionID())
	default:
		result.Outcome = Closed
		if result.Choice, err = a.choose(ctx, caller, req); result.Choice != nil {
			result.Outcome = Chosen
		}
		if err == nil && result.Choice != nil && a.Question().Cut {
			caller.Warn("The question was cut off on the screen of %s, so iw had seen only a part of it", a.Label())
		}
	}
	return result, err
}

// awaitQuestion gives the agent once it has finished drawing its question. It fails if that
// question has come only meanwhile, since the user gave the answer without knowing it.
func awaitQuestion(ctx context.Context, p *project.Project, caller *op.Caller, issue *project.Checkout, req AnswerRequest) (addressee, error) {
	var first *screen.Question
	sawNoQuestion := false
	req.preferBlocked = true
	req.preferQuestion = req.To
	a, err := awaitAgent(ctx, p, caller, issue, req.Target, func(a addressee) bool {
		sawNoQuestion = sawNoQuestion || (first == nil && a.State != port.Blocked)
		if q := a.Question(); first == nil && q != nil && !q.FromTitle {
			first = q
		}
		return (len(req.Keys) > 0 && a.Question() == nil) || a.readyForMessage()
	})
	if err != nil {
		return a, err
	}
	if a.State == port.Exited || a.Pane == "" {
		return a, a.exitedError("")
	}
	isNew := first != nil && (sawNoQuestion || !first.Within(a.Question()))
	if isNew && (req.Choice != "" || a.mayApprove(req.Keys)) {
		return a, a.asker().changedError(a.Question())
	}
	return a, nil
}

// notAskedError is the error for an ID that the agent's question does not have. It names the agent, since
// that may not be the one whose question the user means.
func (a addressee) notAskedError(id string) error {
	const refusal = "%s has no open question with the ID %s in %s, so iw answered nothing"
	q := a.QuestionAsKnown()
	if q == nil {
		return fault.New(codeQuestionChanged, refusal, a.Name(), id, a.issue.Key).WithHint("Look with 'iw read %s'", a.address())
	}
	return fault.New(codeQuestionChanged, refusal+". It asks:\n%w", a.Name(), id, a.issue.Key, a.asker().quote(q)).WithHint("%s", a.answerOrLookElsewhere())
}

// choose gives the open question its answer, if that is the question which the user means.
func (a addressee) choose(ctx context.Context, caller *op.Caller, req AnswerRequest) (*screen.Choice, error) {
	if a.Question() == nil {
		return nil, fault.New(codeNoChoice, "iw cannot read the choices that %s offers in %s, so it answered nothing", a.Label(), a.issue.Key).WithHint("%s", a.answerHint())
	}
	t, err := a.terminal()
	if err != nil {
		return nil, err
	}
	if err := a.checkMeant(caller, req); err != nil {
		return nil, err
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
	_, err = a.note(ctx, agent.AnswerTaken{})
	return choice, errors.Join(err, a.forgetShown(ctx, caller))
}

// answered names the question too, since that may have come and gone between two looks of the supervisor.
func (a addressee) answered(answer string) event.Answered {
	return event.Answered{Key: a.issue.Key, Agent: a.Kind, Question: a.QuestionText(), Answer: answer}
}

// answerHint says how to answer a blocked agent.
func (a addressee) answerHint() string {
	if q := a.Question(); q != nil {
		return a.asker().answerHint(q)
	}
	hint := "See it with 'iw read " + a.address() + "', and press keys with '" + a.asker().answerCommand(a.QuestionAsKnown()) + " --keys KEY...'"
	if !a.ByScreen {
		hint += ", or type a line with 'iw send " + a.address() + " --force TEXT'"
	}
	return hint
}

// answerOrLookElsewhere is answerHint for a user who may have meant another of the issue's agents.
func (a addressee) answerOrLookElsewhere() string {
	if !a.HasPeers {
		return a.answerHint()
	}
	return a.answerHint() + "\nSee another agent's question with 'iw answer " + a.issue.Key + " --agent NAME'"
}
