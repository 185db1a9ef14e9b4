package pulls

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/iterative-works/iw/internal/apiclient"
	mock "github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project/projecttest"
)

func TestFirstRefusal(t *testing.T) {
	doubt := forge.Obstacle{Kind: forge.ChecksFailed, Override: forge.ByConsent}
	grace := forge.Obstacle{Kind: forge.Settling, Override: forge.ByAdmin}
	review := forge.Obstacle{Kind: forge.ApprovalNeeded, Override: forge.ByAdmin}
	draft := forge.Obstacle{Kind: forge.IsDraft}
	for _, c := range []struct {
		obstacles    []forge.Obstacle
		plain, admin forge.Kind
	}{
		{obstacles: []forge.Obstacle{doubt}},
		{obstacles: []forge.Obstacle{grace, doubt}, plain: forge.Settling},
		{obstacles: []forge.Obstacle{grace, review}, plain: forge.ApprovalNeeded},
		{obstacles: []forge.Obstacle{review, draft}, plain: forge.ApprovalNeeded, admin: forge.IsDraft},
	} {
		verdict := forge.Verdict{Obstacles: c.obstacles}
		mock.Equal(t, []forge.Kind{firstRefusal(verdict, false).Kind, firstRefusal(verdict, true).Kind}, nil, []forge.Kind{c.plain, c.admin})
	}
}

func TestMergeSitsOutTheGrace(t *testing.T) {
	for want, phases := range map[forge.Kind][]phase{
		"":                  {{checks: forge.Passed}, {from: 3, err: errBadGateway}, {from: 6, checks: forge.Passed}},
		forge.ChecksRunning: {{checks: forge.Passed}, {from: 12, checks: forge.Pending}},
		forge.Settling:      {{checks: forge.Passed, change: func(pr *forge.PullRequest) { pr.Mergeability = forge.Computing }}},
	} {
		synctest.Test(t, func(t *testing.T) {
			f, pr := forgeThat(phases...)
			pr, err := settle(t.Context(), f, op.Unattended(), pr, false, time.Minute)
			mock.Equal(t, firstRefusal(pr.Verdict, false).Kind, err, want)
		})
	}
}

func TestMergeBelievesTheStateAndNotTheReply(t *testing.T) {
	refusal := fault.New(apiclient.CodeRefused, "no")
	for name, c := range map[string]struct {
		reply error
		after []phase
		code  fault.Code
	}{
		"merged":                          {after: []phase{{change: isMerged}}},
		"queued":                          {after: []phase{{change: isQueued}}},
		"refused":                         {reply: refusal, code: apiclient.CodeRefused},
		"refused, since another was fast": {reply: refusal, after: []phase{{change: isMerged}}},
		"no reply, and merged":            {reply: errBadGateway, after: []phase{{err: errBadGateway}, {from: 5, change: isMerged}}},
		"no reply, and no answer after":   {reply: errBadGateway, after: []phase{{err: errBadGateway}}, code: CodeOutcomeUnknown},
		"no reply, and still open":        {reply: errBadGateway, code: CodeOutcomeUnknown},
		"taken, and still open":           {code: CodeOutcomeUnknown},
	} {
		synctest.Test(t, func(t *testing.T) {
			_, pr := forgeThat()
			f, _ := forgeThat(c.after...)
			f.mergeErr = c.reply
			err := requestMerge(t.Context(), f, &pr, forge.Squash, false, "SHOP-1")
			unknown := c.code == CodeOutcomeUnknown
			saysNotMerged := err != nil && strings.Contains(err.Error(), "not merged")
			if projecttest.CodeOf(err) != string(c.code) || f.merges != 1 || f.done.MergeRequested.IsZero() == unknown || IsPassing(err) != unknown || (unknown && saysNotMerged) {
				t.Errorf("%s: got %v after %d requests, and the record %+v", name, err, f.merges, f.done)
			}
		})
	}
}

func TestChooseMethod(t *testing.T) {
	allowed := []forge.Method{forge.Squash, forge.Rebase}
	for asked, want := range map[forge.Method]forge.Method{"": forge.Squash, forge.Rebase: forge.Rebase, forge.MergeCommit: ""} {
		if got, err := chooseMethod(asked, allowed); got != want || (err == nil) != (want != "") {
			t.Errorf("%q gives %q and %v", asked, got, err)
		}
	}
}

func TestLateComments(t *testing.T) {
	pushed := time.Date(2026, 1, 1, 12, 0, 0, 900e6, time.UTC)
	at := func(seconds time.Duration) time.Time { return pushed.Truncate(time.Second).Add(seconds * time.Second) }
	wanted := forge.Comment{Author: "ann", Role: forge.Member, At: at(0)}
	comments := []forge.Comment{
		{Author: "ann", Role: forge.Member, At: at(-1)},
		wanted,
		{Author: "approves later", Role: forge.Member, At: at(5)},
		{Author: "stranger", At: at(5)},
		{Author: "bot", Role: forge.ReviewBot, At: at(5)},
	}
	reviews := []forge.Review{{Author: "approves later", Decision: forge.Approved, At: at(9)}, {Author: "ann", Decision: forge.Approved, At: at(-9)}}
	mock.Equal(t, lateComments(comments, reviews, at(0)), nil, []forge.Comment{wanted})
}

func TestNoPushAnswersARequestToHoldBack(t *testing.T) {
	pushed := time.Now()
	for body, holds := range map[string]bool{
		"Please do not merge this yet": true, "DON'T MERGE": true, "don’t land it before Monday": true, "do-not-merge": true,
		"This should not be merged": true, "Not ready to merge": true, "Let's hold off": true, "DNM": true,
		"It doesn't merge cleanly": false, "Do not use a float here": false, "Merge the two loops": false,
	} {
		earlier := []forge.Comment{{Role: forge.Member, At: pushed.Add(-time.Hour), Body: body}}
		if late := lateComments(earlier, nil, pushed); (len(late) == 1) != holds {
			t.Errorf("%q holds it back: %v", body, !holds)
		}
	}
}
