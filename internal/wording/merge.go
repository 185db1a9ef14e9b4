package wording

import (
	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/work/check"
)

func (c Console) tellMerge(e event.Event) {
	if e, ok := e.(check.Running); ok {
		c.Note("Checking %s: %s", e.Key, e.Command)
	}
}

// Checked prints the result of iw check. The error tells of one that has failed.
func (c Console) Checked(result check.Result) {
	if result.Passed {
		c.Say("%s has passed its check at %.12s", result.Key, result.Commit)
	}
}

func mergeQuestion(op.Question) prompt { return prompt{} }
