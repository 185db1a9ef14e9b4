package talk

import (
	"context"
	"errors"

	"golang.org/x/sys/unix"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
)

// readerOf tells the caller apart from others who read the same agent's questions.
func readerOf(caller *op.Caller) agent.Reader {
	session, _ := unix.Getsid(0) // it cannot fail for the calling process
	return agent.Reader{Person: caller.Interactive(), Session: session, Job: unix.Getpgrp()}
}

// questionID is the ID of the agent's question, or empty if the agent is not blocked.
func (a addressee) questionID() string {
	q := a.QuestionAsKnown()
	if q == nil {
		return ""
	}
	return a.asker().quote(q).ID
}

// checkMeant is for an answer to a blocked agent. It fails if the answer names no question, and
// the caller may mean another than the open one.
func (a addressee) checkMeant(caller *op.Caller, req AnswerRequest) error {
	if req.To != "" {
		return nil
	}
	record, err := a.issue.AgentDir().Read()
	if err != nil {
		return err
	}
	open, reader := a.questionID(), readerOf(caller)
	meant := agent.AnyAgent
	if req.Agent != "" || req.Pane != "" {
		meant = a.Name()
	}
	switch {
	case record.Shown.Requested(open, meant, reader):
		return nil
	case record.Shown.Other(open, a.Name(), reader):
		return a.notMeantError("an earlier question")
	case record.Shown.Other(open, meant, reader):
		return a.notMeantError("the question of another agent")
	}
	return nil
}

// notMeantError is the error for an answer that may be meant for the other question.
func (a addressee) notMeantError(other string) error {
	const refusal = "You may mean %s in %s, so iw answered nothing. The answer would go to %s, which now asks:\n%w"
	return fault.New(codeQuestionChanged, refusal, other, a.issue.Key, a.Name(), a.asker().quote(a.QuestionAsKnown())).
		WithHint("%s", a.answerOrLookElsewhere())
}

// NotePrinted remembers the question in an agent's report, which a command is about to print.
// It does nothing if there is no report or no question.
func NotePrinted(ctx context.Context, caller *op.Caller, issue *project.Checkout, report *project.AgentReport) error {
	if report == nil || report.Question == nil {
		return nil
	}
	return issue.AgentDir().NotePrinted(ctx, agent.Asked{Agent: report.Name, ID: report.Question.ID}, readerOf(caller), false)
}

// questionIn is the ID of the question that err shows, or empty if it shows none.
func questionIn(err error) string {
	if quoted, ok := errors.AsType[quotedQuestion](err); ok {
		return quoted.ID
	}
	return ""
}

// noteShown remembers that the caller is shown the question with this ID, so that a later answer
// cannot go to another. It does nothing for an empty ID.
func (a addressee) noteShown(ctx context.Context, caller *op.Caller, id string) error {
	return a.notePrinted(ctx, caller, id, false)
}

// noteRequested is noteShown for iw answer, whose caller has asked to see the question.
func (a addressee) noteRequested(ctx context.Context, caller *op.Caller, id string) error {
	return a.notePrinted(ctx, caller, id, true)
}

func (a addressee) notePrinted(ctx context.Context, caller *op.Caller, id string, onRequest bool) error {
	if id == "" {
		return nil
	}
	question := agent.Asked{Agent: a.Name(), ID: id}
	return a.issue.AgentDir().NotePrinted(context.WithoutCancel(ctx), question, readerOf(caller), onRequest)
}

// forgetShown is for a caller that has ended the agent's question, or has sent it a message.
func (a addressee) forgetShown(ctx context.Context, caller *op.Caller) error {
	return a.issue.AgentDir().ForgetShown(context.WithoutCancel(ctx), a.Name(), readerOf(caller))
}
