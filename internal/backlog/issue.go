package backlog

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// Issue is one issue in one run.
type Issue struct {
	Key string
	Progress
	// Step is the one that the runner is taking, or empty.
	Step Step
	// Withdrawn is set if the user has removed the issue during the run.
	Withdrawn bool
	// Question is what its agent asks the user, or nil.
	Question *string

	// These begin afresh with each run.

	// wait is the kind of wait that the issue is in, and waited is how long it has
	// waited for a person or a service since its last message.
	wait   waitKind
	waited time.Duration
	// notBefore holds the next step back after trouble. pause is how long the last hold was.
	notBefore time.Time
	pause     time.Duration
	// limitSince is when the agent was first seen at its usage limit.
	limitSince time.Time
	// read is Outcome.Read.
	read string
	// landings counts the tries to merge.
	landings int
	// mayAskAgainForCommit is set by --retry, for an issue that has no commit.
	mayAskAgainForCommit bool
	// mayRestart is the stopped turn that --retry lets the run take up.
	mayRestart string
	// hasTurn is set while the issue takes up one of the run's jobs.
	hasTurn bool
}

// waitKind says which clock runs while an issue takes no step.
type waitKind int

const (
	// forWork is the agent, a check or CI. It counts towards the stage's time, for the issue's life.
	forWork waitKind = iota
	// forOthers is a person or a service. It counts only in this run.
	forOthers
	// forFree has an end of its own, like the queue or a usage limit. It does not count.
	forFree
	// forBlockers does not count either. It ends once no other issue of the run is left to land one.
	forBlockers
)

// Settled reports whether the run has nothing more to do for the issue, as things stand.
func (i Issue) Settled(policy Policy) bool {
	done := i.Withdrawn || i.Stage == Merged || i.Stage == Parked || (i.Stage == Ready && !policy.Merge)
	return done && i.Step == ""
}

func (i *Issue) take(stage Stage, step Step) {
	i.await(stage, forWork, "")
	i.Step = step
}

func (i *Issue) await(stage Stage, kind waitKind, reason string) {
	i.Stage = stage
	i.wait = kind
	i.Reason = reason
	i.Hint = ""
	i.Question = nil
}

// park leaves the issue to a person. The next run takes it up again.
func (i *Issue) park(reason, hint string) {
	i.await(Parked, forFree, reason)
	i.Hint = hint
	i.hasTurn = false
}

// parkAtLimit is park for an issue that only --retry takes up again.
func (i *Issue) parkAtLimit(reason string) {
	i.park(reason, fmt.Sprintf("See 'iw status %[1]s'. Then go on with: iw run %[1]s --retry", i.Key))
	i.AtLimit = true
}

func (i Issue) rerunHint(first string) string {
	return fmt.Sprintf("%s. Then go on with: iw run %s", first, i.Key)
}

// passTime adds to the clock that runs, and parks an issue whose time is up.
func (i *Issue) passTime(elapsed, timeout time.Duration) {
	switch i.wait {
	case forWork:
		spent := map[Stage]time.Duration{}
		maps.Copy(spent, i.Spent)
		spent[i.Stage] += elapsed
		i.Spent = spent
		if spent[i.Stage] >= timeout {
			i.parkAtLimit(fmt.Sprintf("It has spent all of run.timeout (%s) in the stage %s", timeout, i.Stage))
		}
	case forOthers:
		i.waited += elapsed
		if i.waited >= timeout {
			i.park(i.Reason, i.rerunHint("See 'iw status "+i.Key+"'"))
		}
	case forFree, forBlockers:
	}
}

// idleTurnLimit is how many turns in a row may change nothing.
const idleTurnLimit = 2

// sendBack begins a round, unless the issue has had all that it may.
func (i *Issue) sendBack(problem Problem, policy Policy) {
	switch {
	case i.Rounds >= policy.Rounds:
		i.parkAtLimit(fmt.Sprintf("%s, and all %d rounds are used up", problem.Summary, policy.Rounds))
		return
	case i.IdleTurns >= idleTurnLimit:
		i.parkAtLimit(problem.Summary + ", and two turns have changed nothing")
		return
	}
	text := problem.Text
	unsent := i.unsent(problem.IDs)
	if problem.Repeated || (len(problem.IDs) > 0 && len(unsent) == 0) {
		text = reminderText(problem)
	}
	i.Rounds++
	i.Sent = slices.Concat(i.Sent, unsent)
	i.ReplyDue = i.ReplyDue || problem.FromMember
	i.AskedToCommit = false
	i.MergesBase = i.MergesBase || problem.Merge != ""
	i.post(Message{Kind: Complaint, Text: text, IDs: unsent, Merge: problem.Merge, MergeIn: problem.MergeIn})
}

func (i Issue) unsent(ids []string) []string {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return slices.Contains(i.Sent, id) })
}

func (i *Issue) post(message Message) {
	i.Outbox = &message
	i.await(Queued, forFree, "")
}

// delivered notes that the outbox has reached the agent.
func (i *Issue) delivered() {
	i.Awaited = i.Outbox.Kind
	i.Outbox = nil
	if i.Awaited != LimitOver { // or a limit that never ends would never park the issue
		i.waited = 0
	}
	i.hasTurn = true
	i.await(Working, forWork, "")
}

// The pauses after trouble double, from the first to the longest.
const (
	firstPause   = 2 * time.Second
	longestPause = time.Minute
)

// Record is the issue after its step has ended.
func Record(i Issue, outcome Outcome, policy Policy, now time.Time) Issue {
	step := i.Step
	i.Step = ""
	i.hasTurn = false
	switch {
	case outcome.Merged:
		i.await(Merged, forFree, outcome.Refusal)
		return i
	case i.Stage == Parked: // its time ran out during the step
		return i
	case outcome.Trouble != "":
		i.pause = min(max(2*i.pause, firstPause), longestPause)
		i.notBefore = now.Add(max(i.pause, outcome.RetryAfter))
		i.await(i.Stage, forOthers, outcome.Trouble)
		return i
	case outcome.Refusal != "":
		i.park(outcome.Refusal, i.rerunHint(outcome.Hint))
	case outcome.Problem != nil:
		i.sendBack(*outcome.Problem, policy)
	case step == Send:
		i.delivered()
	case step == Commit:
		i.CannotCommit = true
	case step == Check:
		i.Checked = outcome.Checked
	case step == ReadFeedback:
		i.read = outcome.Read
		i.Objection = i.Objection && outcome.MayBeOpposed
	case step == Land:
		i.landings++
	}
	i.pause = 0
	return i
}
