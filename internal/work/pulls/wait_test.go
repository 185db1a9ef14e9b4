package pulls

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project/projecttest"
)

func TestWait(t *testing.T) {
	const passed, failed, pending = forge.Passed, forge.Failed, forge.Pending
	atCommit := func(head string) func(*forge.PullRequest) { return func(pr *forge.PullRequest) { pr.Head = head } }
	beside := func(check forge.Check) func(*forge.PullRequest) {
		return func(pr *forge.PullRequest) { pr.Checks = append(pr.Checks, check) }
	}
	for name, c := range map[string]struct {
		phases []phase
		// The wait ends at this second, or up to one pause later.
		ends int
		code fault.Code
		exit int
	}{
		"green is believed after the grace": {phases: []phase{{checks: passed}}, ends: 20},
		"a job that appears late fails":     {phases: []phase{{checks: passed}, {from: 15, checks: pending}, {from: 300, checks: failed}}, ends: 300, code: CodeChecksFailed},
		"no check comes":                    {ends: 120, code: CodeNotReady},
		"a conflict":                        {phases: []phase{{checks: passed, change: func(pr *forge.PullRequest) { pr.Mergeability = forge.Conflicting }}}, code: CodeNotReady},
		"a job waits for a person":          {phases: []phase{{change: beside(forge.Check{Name: "deploy", Outcome: pending, Awaits: forge.Person})}}, code: CodeNotReady},
		"a review is still needed":          {phases: []phase{{checks: passed, change: func(pr *forge.PullRequest) { pr.NeedsApproval = true }}}, ends: 20},
		"an optional check is red":          {phases: []phase{{checks: passed, change: beside(forge.Check{Name: "cover", Outcome: failed, Optional: true})}}, ends: 20},
		"an optional status never ends":     {phases: []phase{{checks: passed, change: beside(forge.Check{Name: "qa", Outcome: pending, Awaits: forge.Service, Optional: true})}}, ends: 20},

		"the commit before failed":  {phases: []phase{{checks: failed, change: atCommit("old")}, {from: 30, checks: passed}}, ends: 30},
		"the forge never sees it":   {phases: []phase{{checks: passed, change: atCommit("old")}}, ends: 240, code: CodeNotReady},
		"somebody pushes meanwhile": {phases: []phase{{checks: pending}, {from: 30, checks: passed, change: atCommit("newer")}}, ends: 30, code: CodeNotReady},

		"trouble passes":    {phases: []phase{{checks: pending}, {from: 1, err: errBadGateway}, {from: 400, checks: passed}}, ends: 400},
		"trouble stays":     {phases: []phase{{checks: pending}, {from: 1, err: errBadGateway}}, ends: 601, code: apiclient.CodeFailed, exit: exitNoAnswer},
		"the login expires": {phases: []phase{{checks: pending}, {from: 1, err: fault.New(apiclient.CodeLoggedOut, "401")}}, ends: 1, code: apiclient.CodeLoggedOut},
		"a rate limit":      {phases: []phase{{checks: pending}, {from: 1, err: apiclient.RateLimited("GitHub", time.Hour)}, {from: 2, checks: passed}}, ends: 3601},

		"the queue merges it": {phases: []phase{{checks: passed, change: isQueued}, {from: 500, change: isMerged}}, ends: 500},
		"the queue drops it":  {phases: []phase{{checks: passed, change: isQueued}, {from: 500, checks: passed}}, ends: 500, code: CodeNotReady},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), 24*time.Hour)
				defer cancel()
				f, pr := forgeThat(c.phases...)
				w := waiting{forge: f, caller: op.Unattended(), pr: pr, commit: "new"}
				err := w.follow(ctx)
				late := time.Since(f.pushed) - time.Duration(c.ends)*time.Second
				if projecttest.CodeOf(err) != string(c.code) || (err != nil && fault.From(err).Exit != c.exit) || late < 0 || late > longestPause+time.Second {
					t.Errorf("it ended after %s with %+v", time.Since(f.pushed), fault.From(err))
				}
			})
		})
	}
}
