package talk

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
)

// occasionFor is the occasion of a question that stops a command of this caller.
func occasionFor(caller *op.Caller) agent.Occasion {
	if caller.Interactive() {
		return agent.OnTerminal
	}
	return agent.InScript
}

// requestOf is the occasion of a question that iw answer prints to this caller.
func requestOf(caller *op.Caller) agent.Occasion {
	if caller.Interactive() {
		return agent.OnPersonsRequest
	}
	return agent.OnRequest
}

// checkMeant is for an answer that names no question. It fails unless the open question is the one
// that iw has shown the user, or iw has shown them none.
func (a addressee) checkMeant(caller *op.Caller, target Target) error {
	open := a.asker().quote(a.Question()).ID
	// Unless the user names an agent, they may mean a question of any of the issue's agents.
	named := target.Agent != "" || target.Pane != ""
	for _, run := range a.shownRuns() {
		remembered := []agent.Shown{run.Turn.Shown}
		if caller.Interactive() {
			remembered = append(remembered, run.Turn.ShownToPerson)
		}
		for _, shown := range remembered {
			switch {
			case shown.Question == "" || shown.Question == open:
			case run.Pane == a.Pane:
				return a.asker().changedError(a.Question())
			case !named && shown.How != agent.Superseded:
				return a.otherAgentError()
			}
		}
	}
	return nil
}

func (a addressee) otherAgentError() error {
	return fault.New(codeQuestionChanged, "You may mean the question of another agent in %s, so iw answered nothing. The answer would go to %s, which asks:\n%w", a.issue.Key, a.Name(), a.asker().quote(a.Question())).
		WithHint("%s", a.answerOrLookElsewhere())
}

// shownRuns are those of the issue's living agents whose question iw has shown.
func (a addressee) shownRuns() []agent.Run {
	record, _ := a.issue.AgentDir().Read() // the note that follows tells of a failure
	return slices.DeleteFunc(record.Runs, func(run agent.Run) bool {
		return (run.Turn.Question == "" && run.Turn.ShownToPerson.Question == "") || !run.Owner.Alive()
	})
}

// NotePrinted remembers the question in an agent's report, which a command is about to print.
// It does nothing if there is no report or no question.
func NotePrinted(ctx context.Context, p *project.Project, issue *project.Checkout, report *project.AgentReport, how agent.Occasion) error {
	view := report.Asking()
	if view == nil {
		return nil
	}
	if _, err := issue.AgentDir().Save(ctx, *view); err != nil { // the agent may not be on record yet
		return err
	}
	a := addressee{View: *view, issue: issue, backend: p.BackendOf(issue)}
	return a.noteShown(ctx, how)
}

// noteShown remembers the agent's open question, if it has one.
func (a addressee) noteShown(ctx context.Context, how agent.Occasion) error {
	if a.Question() == nil {
		return nil
	}
	return a.remember(ctx, a.asker().quote(a.Question()).ID, how)
}

// remember notes that the question with this ID was printed, so that a later answer cannot go to another.
func (a addressee) remember(ctx context.Context, id string, how agent.Occasion) error {
	shown := shownHere(id, how)
	var own agent.Turn
	var others []agent.Run
	for _, run := range a.shownRuns() {
		if run.Pane == a.Pane {
			own = run.Turn
		} else {
			others = append(others, run)
		}
	}
	after := own.Showing(shown)
	if after.Shown == shown && !how.MayBeUnread() {
		for _, run := range others {
			if _, err := a.issue.AgentDir().Note(ctx, run.Owner, agent.OtherShown{Question: shown}); err != nil {
				return err
			}
		}
	}
	if after == own { // a program that polls causes no writes
		return nil
	}
	_, err := a.note(ctx, shown)
	return err
}

// shownHere is the question with this ID, as this process prints it.
func shownHere(id string, how agent.Occasion) agent.Shown {
	shown := agent.Shown{Question: id, How: how}
	if how.MayBeUnread() {
		shown.Job = unix.Getpgrp()
	}
	if how.ToPerson() {
		shown.Terminal, _ = unix.Getsid(0) // it cannot fail for the calling process
	}
	return shown
}

// noteQuestionIn remembers the question that err shows, if it shows one.
func (a addressee) noteQuestionIn(ctx context.Context, err error, how agent.Occasion) {
	if quoted, ok := errors.AsType[quotedQuestion](err); ok {
		_ = a.remember(ctx, quoted.ID, how) // err is the failure to tell
	}
}
