package talk

import (
	"context"
	"errors"
	"slices"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/project"
)

// quotedQuestion is the part of an error that shows a question.
type quotedQuestion struct{ question *screen.Question }

func (q quotedQuestion) Error() string { return project.ReportQuestion(q.question).String() }

func fingerprint(q *screen.Question) string {
	return agent.Fingerprint(project.ReportQuestion(q).String())
}

// isMeant reports whether the open question is the one that the user has seen. It is
// also true if iw has shown them none.
func (a addressee) isMeant(req AnswerRequest) bool {
	open := fingerprint(a.Question())
	if req.To != nil {
		return agent.Fingerprint(req.To.String()) == open
	}
	// Unless the user names an agent, they may mean a question of any of the issue's agents.
	named := req.Agent != "" || req.Pane != ""
	return !slices.ContainsFunc(a.shownRuns(), func(run agent.Run) bool {
		mayBeMeant := run.Pane == a.Pane || (!named && run.Turn.ShownHow != agent.Superseded)
		return mayBeMeant && run.Turn.Shown != open
	})
}

// shownRuns are those of the issue's living agents whose question iw has shown.
func (a addressee) shownRuns() []agent.Run {
	record, _ := a.issue.AgentDir().Read() // the note that follows tells of a failure
	return slices.DeleteFunc(record.Runs, func(run agent.Run) bool { return run.Turn.Shown == "" || !run.Owner.Alive() })
}

// noteShown remembers q, so that a later answer cannot go to another question. It does nothing for nil.
// A question that is shown in passing never displaces one that was shown on request, since the
// command may belong to a script whose output the user does not read.
func (a addressee) noteShown(ctx context.Context, q *screen.Question, how agent.Showing) error {
	if q == nil {
		return nil
	}
	for _, run := range a.shownRuns() {
		stays := how == agent.InPassing && run.Turn.ShownHow == agent.OnRequest
		switch {
		case stays && run.Pane == a.Pane:
			return nil
		case !stays && run.Pane != a.Pane:
			if _, err := a.issue.AgentDir().Note(ctx, run.Owner, agent.Shown{Fingerprint: run.Turn.Shown, How: agent.Superseded}); err != nil {
				return err
			}
		}
	}
	_, err := a.note(ctx, agent.Shown{Fingerprint: fingerprint(q), How: how})
	return err
}

// noteQuestionIn remembers the question that err shows, if it shows one.
func (a addressee) noteQuestionIn(ctx context.Context, err error, how agent.Showing) {
	if quoted, ok := errors.AsType[quotedQuestion](err); ok {
		_ = a.noteShown(ctx, quoted.question, how) // err is the failure to tell
	}
}
