package forge

import (
	"fmt"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/ui"
)

// Verdict is whether a pull request may merge, and if not, why.
type Verdict struct {
	// Checks is Passed, or NoChecks, only on evidence that no more checks will come.
	Checks Outcome
	// Obstacles is empty if it may merge. The one to deal with first comes first.
	Obstacles []Obstacle
}

// Obstacle is one reason not to merge now.
type Obstacle struct {
	Kind Kind `json:"kind"`
	// Reason is a clause, such as "it conflicts with main".
	Reason   string   `json:"reason"`
	Override Override `json:"-"`
	// Untested is set if the repository's CI has not run for the commit at all.
	Untested bool `json:"-"`
}

// Kind is a sort of obstacle. Scripts see these words.
type Kind string

// The obstacles that go away if one waits.
const (
	ChecksRunning Kind = "checks_running"
	// Settling is the short time in which the forge may still add a check, find a conflict, or finish a merge.
	Settling Kind = "settling"
	InQueue  Kind = "queued"
)

// The obstacles that more work on the branch removes.
const (
	ChecksFailed  Kind = "checks_failed"
	Conflict      Kind = "conflict"
	Behind        Kind = "behind"
	ChangesWanted Kind = "changes_requested"
)

// The obstacles that only a person can remove.
const (
	// ChecksStalled is for checks that wait for a person, or that should have come and have not.
	ChecksStalled  Kind = "checks_stalled"
	ApprovalNeeded Kind = "review_required"
	IsDraft        Kind = "draft"
	IsClosed       Kind = "closed"
	LeftQueue      Kind = "dequeued"
	OtherRule      Kind = "rule"
)

// Passes reports whether the obstacle goes away if one waits.
func (k Kind) Passes() bool { return k == ChecksRunning || k == Settling || k == InQueue }

// Override is what lets a merge go ahead in spite of an obstacle.
type Override int

// The overrides.
const (
	Never Override = iota
	// ByAdmin is for a rule, which only --admin passes over.
	ByAdmin
	// ByConsent is for a doubt, about which iw asks.
	ByConsent
)

// MayMerge reports whether nothing is in the way.
func (v Verdict) MayMerge() bool { return len(v.Obstacles) == 0 }

// First is the obstacle to deal with first. Its Kind is empty if there is none.
func (v Verdict) First() Obstacle {
	if v.MayMerge() {
		return Obstacle{}
	}
	return v.Obstacles[0]
}

// Circumstances are what the verdict needs to know beyond what the forge says now.
type Circumstances struct {
	// Grace is how long after a push a check may still appear.
	Grace time.Duration
	// Age is the time since the pull request got its head and its base.
	Age time.Duration
	// Unchanged is how long its checks and its mergeability have been seen to stay the same.
	Unchanged time.Duration
	// HasCI is set if the repository is known to run checks.
	HasCI bool
	// LacksWorkflow is set if the repository has a workflow for every pull request, and all checks are other services'.
	LacksWorkflow bool
	// PushUnderway is set if the forge still has the commit from before iw's last push.
	PushUnderway bool
	// MergeUnderway is set if a merge has just been requested, and its outcome is unknown.
	MergeUnderway bool
	// WasQueued is set if its head has been seen in the merge queue.
	WasQueued bool
}

// DefaultGrace is Circumstances.Grace unless the user sets another.
const DefaultGrace = 20 * time.Second

// How long a state must have lasted to be believed.
const (
	// conflictCheck is the time that Gitea may take to find that there is no conflict.
	conflictCheck = 15 * time.Second
	// queueExit is the time that may pass between leaving the queue and showing as merged.
	queueExit = 5 * time.Second
)

// patience is how long after a push iw waits for a check that it expects, before it calls the check stalled.
func (c Circumstances) patience() time.Duration { return 6 * c.Grace }

// Judge gives the verdict. A merged pull request has no obstacle.
func Judge(pr PullRequest, c Circumstances) Verdict {
	v := Verdict{Checks: Overall(pr.Checks)}
	switch {
	case pr.State == Merged:
		return v
	case pr.State == Closed:
		v.add(IsClosed, Never, "it was closed without being merged")
		return v
	case pr.Queued:
		v.add(InQueue, Never, "it is in the merge queue of %s", pr.Base)
		return v
	case c.PushUnderway:
		v.add(Settling, Never, "the forge has not seen the last push yet")
		v.Checks = Pending
		return v
	case c.MergeUnderway, c.WasQueued && c.Unchanged < queueExit:
		v.add(Settling, Never, "the forge may still be working on an earlier request to merge it")
		return v
	}
	if pr.Mergeability == ComputingOrConflicting && c.Unchanged >= conflictCheck {
		pr.Mergeability = Conflicting
	}
	if !slices.ContainsFunc(pr.Checks, func(check Check) bool { return !check.Skipped }) {
		c.HasCI = c.HasCI || len(pr.Checks) > 0
		pr.Checks = nil // nothing has run
		v.Checks = NoChecks
	}
	v.judgeConflict(pr)
	v.judgeChecks(pr.Checks, c)
	v.judgeRules(pr)
	v.judgeDoubts(pr, c)
	return v
}

func (v *Verdict) add(kind Kind, override Override, format string, args ...any) {
	v.Obstacles = append(v.Obstacles, Obstacle{Kind: kind, Override: override, Reason: fmt.Sprintf(format, args...)})
}

// distrustChecks is for a commit whose checks so far may not be all that it should have.
func (v *Verdict) distrustChecks() {
	if v.Checks == Passed {
		v.Checks = Pending
	}
}

// judgeConflict comes first, because a conflict can keep CI from starting.
func (v *Verdict) judgeConflict(pr PullRequest) {
	if pr.Mergeability != Conflicting {
		return
	}
	v.add(Conflict, Never, "it conflicts with %s", pr.Base)
	v.distrustChecks()
}

// judgeChecks adds the obstacles of the required checks. Of the optional ones it waits only for the forge's own CI
// jobs, which are sure to end.
func (v *Verdict) judgeChecks(checks []Check, c Circumstances) {
	required := slices.DeleteFunc(slices.Clone(checks), func(check Check) bool { return check.Optional })
	if failed := NamesOf(required, Failed); failed != "" {
		v.add(ChecksFailed, ByAdmin, "checks have failed: %s", failed)
	}
	// A job that is held back may be the one that gives a required check.
	if held := awaiting(checks, Person); held != "" && Overall(required) != Passed {
		v.add(ChecksStalled, ByAdmin, "checks wait for a person: %s", held)
	}
	absent := awaiting(required, FirstReport)
	if absent != "" && awaiting(checks, Runner) == "" && c.Unchanged >= c.patience() {
		v.add(ChecksStalled, ByAdmin, "required checks have not started: %s", absent)
	}
	if running := awaiting(required, Runner, Service, FirstReport); running != "" {
		v.add(ChecksRunning, ByAdmin, "it is still being checked: %s", running)
	} else if running := awaiting(checks, Runner); running != "" {
		v.add(ChecksRunning, ByConsent, "checks that are not required are still running: %s", running)
	}
	switch {
	case len(checks) == 0 && c.HasCI && c.Age < c.patience():
		v.add(ChecksRunning, ByAdmin, "its first check has not appeared yet")
		v.Checks = Pending
	case c.LacksWorkflow && c.Age < c.patience():
		v.add(ChecksRunning, ByAdmin, "its workflows have not started yet")
		v.distrustChecks()
	case c.Age < c.Grace:
		v.add(Settling, ByAdmin, "it was pushed just now, and checks may still appear")
		v.distrustChecks()
	}
}

func (v *Verdict) judgeRules(pr PullRequest) {
	if pr.Mergeability == Computing || pr.Mergeability == ComputingOrConflicting {
		v.add(Settling, Never, "the forge has not worked out whether it can be merged")
	}
	if pr.Mergeability == Outdated {
		v.add(Behind, ByAdmin, "it is behind %s, which takes only branches that are up to date", pr.Base)
	}
	if pr.Decision() == ChangesRequested && (pr.NeedsApproval || pr.Rule != "") {
		v.add(ChangesWanted, ByAdmin, changesRequested)
	}
	if pr.State == Draft {
		v.add(IsDraft, Never, "it is a draft")
	}
	if pr.NeedsApproval {
		v.add(ApprovalNeeded, ByAdmin, "it needs an approving review")
	}
	// A forge that only says "blocked" as a rule means one of the obstacles above.
	explained := slices.ContainsFunc(v.Obstacles, func(o Obstacle) bool { return o.Override == ByAdmin })
	if pr.Rule != "" && !explained {
		v.add(OtherRule, ByAdmin, "%s", pr.Rule)
	}
}

const changesRequested = "a reviewer has requested changes"

// judgeDoubts adds what no rule of the forge forbids, and a careful person would not overlook.
func (v *Verdict) judgeDoubts(pr PullRequest, c Circumstances) {
	if c.WasQueued {
		v.add(LeftQueue, ByConsent, "it has left the merge queue without being merged")
	}
	optional := slices.DeleteFunc(slices.Clone(pr.Checks), func(check Check) bool { return !check.Optional })
	if failed := NamesOf(optional, Failed); failed != "" {
		v.add(ChecksFailed, ByConsent, "checks that are not required have failed: %s", failed)
	}
	if pr.Decision() == ChangesRequested && !pr.NeedsApproval && pr.Rule == "" {
		v.add(ChangesWanted, ByConsent, changesRequested)
	}
	if stalled := awaiting(optional, Service, Person); stalled != "" {
		v.add(ChecksStalled, ByConsent, "checks that are not required have not ended: %s", stalled)
	}
	untested := Obstacle{Kind: ChecksStalled, Override: ByConsent, Untested: true}
	switch {
	case c.Age < c.patience():
	case len(pr.Checks) == 0 && c.HasCI:
		untested.Reason = "its commit has no checks that ran, in a repository that has CI"
		v.Obstacles = append(v.Obstacles, untested)
	case c.LacksWorkflow:
		untested.Reason = "no workflow has run for its commit, in a repository that has one for pull requests"
		v.Obstacles = append(v.Obstacles, untested)
		v.distrustChecks()
	}
}

// NamesOf lists the first few checks that have an outcome, for a reader. It is empty if none has.
func NamesOf(checks []Check, outcome Outcome) string {
	return names(checks, func(check Check) bool { return check.Outcome == outcome })
}

func awaiting(checks []Check, awaited ...Awaited) string {
	return names(checks, func(check Check) bool { return check.Outcome == Pending && slices.Contains(awaited, check.Awaits) })
}

func names(checks []Check, wanted func(Check) bool) string {
	var found []string
	for _, check := range checks {
		if wanted(check) {
			found = append(found, check.Name)
		}
	}
	return ui.FirstFew(found)
}
