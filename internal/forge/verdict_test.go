package forge

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestJudge(t *testing.T) {
	passed := Check{Name: "test", Outcome: Passed}
	failed := Check{Name: "test", Outcome: Failed}
	skipped := Check{Name: "deploy", Outcome: Passed, Skipped: true}
	pending := func(awaits Awaited) Check { return Check{Name: "slow", Outcome: Pending, Awaits: awaits} }
	optional := func(check Check) Check {
		check.Optional = true
		return check
	}
	with := func(checks ...Check) PullRequest { return PullRequest{Checks: checks} }
	green := []Check{passed}
	changes := []Review{{Decision: ChangesRequested}}
	settled := Circumstances{Age: time.Hour, Unchanged: time.Hour, HasCI: true}
	justPushed := Circumstances{Age: time.Second, HasCI: true}
	// An obstacle that --admin passes over is marked with !, and a question with ?.
	for name, c := range map[string]struct {
		pr   PullRequest
		in   Circumstances
		want string
	}{
		"green":                         {with(passed), settled, "passed"},
		"green, and more may come":      {with(passed), justPushed, "pending settling!"},
		"red needs no grace":            {with(failed), justPushed, "failed checks_failed! settling!"},
		"red before the rest has ended": {with(failed, pending(Runner)), settled, "failed checks_failed! checks_running!"},
		"running":                       {with(passed, pending(Service)), settled, "pending checks_running!"},
		"awaits approval":               {with(passed, pending(Person)), settled, "pending checks_stalled!"},

		"no CI":                              {with(), Circumstances{Age: time.Minute}, "none"},
		"no sign of CI yet":                  {with(), Circumstances{}, "none settling!"},
		"the first check is due":             {with(), Circumstances{Age: time.Minute, HasCI: true}, "pending checks_running!"},
		"the first check has not come":       {with(), settled, "none checks_stalled?"},
		"a green bot, and a workflow is due": {with(passed), Circumstances{Age: time.Minute, LacksWorkflow: true}, "pending checks_running!"},
		"a green bot, and no workflow came":  {with(passed), Circumstances{Age: time.Hour, LacksWorkflow: true}, "pending checks_stalled?"},

		"one job is skipped":   {with(passed, skipped), settled, "passed"},
		"every job is skipped": {with(skipped), Circumstances{Age: time.Hour}, "none checks_stalled?"},

		"a required check is due":            {with(optional(passed), pending(FirstReport)), Circumstances{Age: time.Hour}, "pending checks_running!"},
		"a required check has not come":      {with(optional(passed), pending(FirstReport)), settled, "pending checks_stalled! checks_running!"},
		"a running job may give it":          {with(optional(pending(Runner)), pending(FirstReport)), settled, "pending checks_running!"},
		"an optional check is red":           {with(passed, optional(failed)), settled, "failed checks_failed?"},
		"an optional job is running":         {with(passed, optional(pending(Runner))), settled, "pending checks_running?"},
		"an optional status stays pending":   {with(passed, optional(pending(Service))), settled, "pending checks_stalled?"},
		"an optional job waits for a person": {with(passed, optional(pending(Person))), settled, "pending checks_stalled?"},

		"a green bot beside a conflict": {PullRequest{Checks: green, Mergeability: Conflicting}, settled, "pending conflict"},
		"still computing":               {PullRequest{Checks: green, Mergeability: Computing}, settled, "passed settling"},
		"Gitea's no, at first":          {PullRequest{Checks: green, Mergeability: ComputingOrConflicting}, Circumstances{Age: time.Hour}, "passed settling"},
		"Gitea's no, at last":           {PullRequest{Checks: green, Mergeability: ComputingOrConflicting}, settled, "pending conflict"},
		"behind":                        {PullRequest{Checks: green, Mergeability: Outdated}, settled, "passed behind!"},

		"needs an approval":           {PullRequest{Checks: green, NeedsApproval: true, Rule: "blocked"}, settled, "passed review_required!"},
		"changes, by a rule":          {PullRequest{Checks: green, Reviews: changes, Rule: "blocked"}, settled, "passed changes_requested!"},
		"changes, without a rule":     {PullRequest{Checks: green, Reviews: changes}, settled, "passed changes_requested?"},
		"another rule":                {PullRequest{Checks: green, Rule: "blocked"}, settled, "passed rule!"},
		"a question explains no rule": {PullRequest{Checks: []Check{passed, optional(failed)}, Rule: "blocked"}, settled, "failed rule! checks_failed?"},

		"draft":                    {PullRequest{State: Draft, Checks: green}, settled, "passed draft"},
		"closed":                   {PullRequest{State: Closed}, settled, "none closed"},
		"merged":                   {PullRequest{State: Merged, Checks: green}, justPushed, "passed"},
		"queued":                   {PullRequest{Checks: green, Queued: true}, settled, "passed queued"},
		"just out of the queue":    {with(passed), Circumstances{Age: time.Hour, WasQueued: true}, "passed settling"},
		"thrown out of the queue":  {with(passed), Circumstances{Age: time.Hour, Unchanged: time.Minute, WasQueued: true}, "passed dequeued?"},
		"the commit before a push": {with(failed), Circumstances{Age: time.Hour, PushUnderway: true}, "pending settling"},
		"a merge without a reply":  {with(passed), Circumstances{Age: time.Hour, MergeUnderway: true}, "passed settling"},
	} {
		c.in.Grace = DefaultGrace
		verdict := Judge(c.pr, c.in)
		words := []string{string(verdict.Checks)}
		for _, obstacle := range verdict.Obstacles {
			words = append(words, fmt.Sprint(obstacle.Kind, map[Override]string{ByAdmin: "!", ByConsent: "?"}[obstacle.Override]))
		}
		if got := strings.Join(words, " "); got != c.want || verdict.MayMerge() != (len(words) == 1) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
