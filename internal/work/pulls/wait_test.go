package pulls

import (
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
)

func TestWaitJudgesOnlyThePushedCommit(t *testing.T) {
	due := time.Now()
	for name, c := range map[string]struct {
		head   string
		checks forge.Outcome
		after  time.Duration
		done   bool
		code   fault.Code
	}{
		"passed":                     {head: "new", checks: forge.Passed, done: true},
		"failed":                     {head: "new", checks: forge.Failed, done: true, code: codeChecksFailed},
		"pending for long":           {head: "new", checks: forge.Pending, after: time.Hour},
		"the commit before passed":   {head: "old", checks: forge.Passed},
		"the commit before failed":   {head: "old", checks: forge.Failed},
		"the forge never sees it":    {head: "old", checks: forge.Passed, after: time.Hour, done: true, code: codeNotReady},
		"the first check is to come": {head: "new", checks: forge.NoChecks, after: -time.Second},
		"no check has come":          {head: "new", checks: forge.NoChecks, after: time.Second, done: true},
	} {
		pr := forge.PullRequest{State: forge.Open, Head: c.head, Checks: c.checks}
		w := waiting{request: &request{caller: op.Unattended(), checkout: &project.Checkout{}, pr: pr}, commit: "new", noneAfter: due}
		done, err := w.judge(due.Add(c.after))
		if done != c.done || (err != nil || c.code != "") && !fault.Is(err, c.code) {
			t.Errorf("%s: got %t and %v", name, done, err)
		}
	}
}
