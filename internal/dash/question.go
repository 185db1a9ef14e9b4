package dash

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/list"
	"github.com/iterative-works/iw/internal/work/talk"
)

// questionOf is nil unless the row's agent is known to ask one.
func questionOf(row list.Row) *project.QuestionReport { return valueOf(row.Agent).Question }

func hasMenu(row list.Row) bool { return len(valueOf(questionOf(row)).Choices) > 0 }

// questionLines are the question's text, and then a line for each choice.
func questionLines(q *project.QuestionReport) (lines []ui.Line) {
	if q == nil {
		return nil
	}
	for line := range strings.SplitSeq(q.Text, "\n") {
		lines = append(lines, ui.Text("", line))
	}
	if q.Cut {
		lines = append(lines, ui.Text(ui.Yellow, project.CutNotice))
	}
	for _, choice := range q.Choices {
		lines = append(lines, ui.Text(ui.Cyan, fmt.Sprintf("%d. %s", choice.Number, choice.Label)))
	}
	return lines
}

// answer gives yes, no or a number to the question that the row showed, and to no other.
func answer(choice string) action {
	return func(ctx context.Context, p *project.Project, caller *op.Caller, row list.Row) outcome {
		choice = strings.TrimSpace(choice)
		if _, err := strconv.Atoi(choice); err != nil && choice != "yes" && choice != "no" {
			return outcome{err: fault.New(fault.Usage, "'%s' is not a choice", choice).WithHint("Type its number")}
		}
		if questionOf(row) == nil {
			return outcome{err: fault.New(fault.Usage, "%s shows no question", row.Key)}
		}
		issue, err := p.FindPresent(ctx, row.Key)
		if err == nil {
			_, err = talk.Answer(ctx, p, caller, issue, talk.AnswerRequest{Choice: choice, To: questionOf(row).ID})
		}
		return outcome{done: "Answered " + choice + " in " + row.Key, err: err}
	}
}
