package talk

import (
	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/port"
)

// asker is an agent, as the messages about its questions name it.
type asker struct {
	key, name, label string
	pane             port.PaneID
	// address is the issue's key, followed by --agent if the issue has several agents.
	address string
}

func askerOf(key string, v agent.View) asker {
	return asker{key: key, name: v.Name(), label: v.Label(), pane: v.Pane, address: addressOf(key, v)}
}

func (a addressee) asker() asker { return askerOf(a.issue.Key, a.View) }

// quotedQuestion is the part of an error that shows a question.
type quotedQuestion struct{ *project.QuestionReport }

func (q quotedQuestion) Error() string { return q.String() }

func (a asker) quote(q *screen.Question) quotedQuestion {
	return quotedQuestion{project.ReportQuestion(a.name, a.pane, q)}
}

// changedError is the error for a question that has given way to another, or to none.
func (a asker) changedError(now *screen.Question) error {
	if now == nil {
		return fault.New(codeQuestionChanged, "The question in %s has gone, so iw answered nothing", a.key).WithHint("Look with 'iw read %s'", a.address)
	}
	return fault.New(codeQuestionChanged, "The question in %s has changed, so iw answered nothing. It is now:\n%w", a.key, a.quote(now)).
		WithHint("%s", a.answerHint(now))
}

// blockedError says what the agent asks. The consequence follows its first words.
func (a asker) blockedError(q *screen.Question, consequence string) *fault.Error {
	what := "an answer"
	if q.Trust {
		what = "an answer to a trust dialog"
	}
	return fault.New(CodeBlocked, "%s is waiting for %s in %s%s:\n%w", a.label, what, a.key, consequence, a.quote(q)).WithHint("%s", a.answerHint(q))
}

// answerCommand begins a command that can answer no other question than q.
func (a asker) answerCommand(q *screen.Question) string {
	return "iw answer " + a.key + " --to " + a.quote(q).ID
}

func (a asker) answerHint(q *screen.Question) string {
	command := a.answerCommand(q)
	if len(q.Choices) == 0 || q.Several {
		return "Answer it in its pane, close it with '" + command + " no', or press keys with '" + command + " --keys KEY...'"
	}
	answers := "no|NUMBER"
	if q.Yes != screen.None {
		answers = "yes|" + answers
	}
	return "Answer it in its pane, or with '" + command + " " + answers + "'"
}
