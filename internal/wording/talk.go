package wording

import (
	"strings"

	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/talk"
)

func (c Console) tellTalk(e event.Event) {
	switch e := e.(type) {
	case talk.AwaitingSetup:
		c.Note("Waiting for the setup of %s...", e.Key)
	case talk.Dismissed:
		c.Note("Declined the question in %s", e.Key)
	case talk.Printed:
		c.Say("%s", strings.Join(e.Lines, "\n"))
	}
}

// Reached prints an issue whose agent has come to a state that was waited for.
func (c Console) Reached(report project.Report) {
	c.Say("%s %s", report.Key, report.Agent.State)
}

// Answered prints what iw answer has done with a question.
func (c Console) Answered(result talk.Answered) {
	switch result.Outcome {
	case talk.Shown:
		c.Say("%s", ui.Clean(result.Question.String()))
		c.Note("%s", result.Hint)
	case talk.Chosen:
		c.Say("Answered in %s: %s", result.Key, ui.Clean(result.Choice.Label))
	case talk.Closed:
		c.Say("Closed the question in %s", result.Key)
	case talk.Pressed:
	}
}
