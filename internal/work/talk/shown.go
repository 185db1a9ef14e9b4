package talk

import (
	"cmp"
	"context"
	"errors"

	"golang.org/x/sys/unix"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
)

// unreadableID stands for the ID of a question that an agent asks, and that iw cannot read.
const unreadableID = "unreadable"

// errUnreadable is the part of an error that tells of such a question.
var errUnreadable = errors.New("whose question iw cannot read")

// readerOf tells the caller apart from others who read the same agent's questions.
func readerOf(caller *op.Caller) agent.Reader {
	session, _ := unix.Getsid(0) // it cannot fail for the calling process
	return agent.Reader{Person: caller.Interactive(), Session: session, Job: unix.Getpgrp()}
}

// questionID is the ID of the question on the agent's screen, or empty if iw reads none there.
func (a addressee) questionID() string {
	if a.Question() == nil {
		return ""
	}
	return a.asker().quote(a.Question()).ID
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
	open := agent.Asked{Agent: a.Name(), ID: cmp.Or(a.questionID(), unreadableID)}
	reader := readerOf(caller)
	namesAgent := req.Agent != "" || req.Pane != ""
	switch {
	case record.Shown.Requested(open, reader):
		return nil
	case record.Shown.Earlier(open, reader):
		return a.notMeantError("an earlier question")
	case !namesAgent && record.Shown.Other(open, reader):
		return a.notMeantError("the question of another agent")
	}
	return nil
}

// notMeantError is the error for an answer that may be meant for the other question.
func (a addressee) notMeantError(other string) error {
	const refusal = "You may mean %s in %s, so iw answered nothing. The answer would go to %s, "
	if a.Question() == nil {
		return fault.New(codeQuestionChanged, refusal+"%w", other, a.issue.Key, a.Name(), errUnreadable).
			WithHint("Look with 'iw read %s', and then press the keys again", a.address())
	}
	return fault.New(codeQuestionChanged, refusal+"which now asks:\n%w", other, a.issue.Key, a.Name(), a.asker().quote(a.Question())).
		WithHint("%s", a.answerOrLookElsewhere())
}

// NotePrinted remembers the question in an agent's report, which a command is about to print.
// It does nothing if there is no report or no question.
func NotePrinted(ctx context.Context, caller *op.Caller, issue *project.Checkout, report *project.AgentReport) error {
	if !report.ShowsQuestion() {
		return nil
	}
	return issue.AgentDir().NotePrinted(ctx, agent.Asked{Agent: report.Name, ID: report.Question.ID}, readerOf(caller), false)
}

// questionIn is the ID of the question that err shows, or empty if it shows none.
func questionIn(err error) string {
	if quoted, ok := errors.AsType[quotedQuestion](err); ok {
		return quoted.ID
	}
	if errors.Is(err, errUnreadable) {
		return unreadableID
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
