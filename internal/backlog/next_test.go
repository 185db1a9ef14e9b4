package backlog

import (
	"strings"
	"testing"
	"time"
)

// trial is one issue whose agent has committed, and whose pull request may be merged.
type trial struct {
	t *testing.T
	Backlog
	facts Facts
}

func newTrial(t *testing.T) *trial {
	facts := Facts{
		Exists: true,
		Agent:  Agent{State: Idle, Turn: "1"},
		Work:   Work{Head: "a", HasCommits: true},
		Pull:   Pull{State: Mergeable, HasCI: true, Revision: "1"},
	}
	policy := Policy{Jobs: 1, Rounds: 5, Timeout: time.Hour, Merge: true, HasForge: true}
	return &trial{t: t, facts: facts, Backlog: Backlog{Policy: policy, Issues: []Issue{Resume("K-1", Progress{}, false)}}}
}

// takes requires a step to be the next, and ends it.
func (r *trial) takes(step Step, outcome Outcome) {
	r.t.Helper()
	r.Tick([]Facts{r.facts}, time.Now())
	if r.Issues[0].Step != step {
		r.t.Fatalf("the step is not %s: %+v", step, r.Issues[0])
	}
	r.Record(0, outcome, time.Now())
}

// hasRound has the agent end a turn on a problem, at the commit head.
func (r *trial) hasRound(problem Problem, head string) {
	r.t.Helper()
	r.takes(ReadFeedback, Outcome{Problem: &problem})
	r.takes(Send, Outcome{})
	r.facts.Agent.Turn += "+"
	r.facts.Work.Head = head
}

func (r *trial) parks(reason string) {
	r.t.Helper()
	r.Tick([]Facts{r.facts}, time.Now())
	if issue := r.Issues[0]; issue.Stage != Parked || !strings.Contains(issue.Reason, reason) {
		r.t.Fatalf("it is not parked for %q: %+v", reason, issue)
	}
}

func (r *trial) runsAgain(retry bool) { r.Issues[0] = Resume("K-1", r.Issues[0].Progress, retry) }

func TestOnlyItsMemberLiftsAnObjection(t *testing.T) {
	t.Parallel()
	r := newTrial(t)
	r.hasRound(Problem{IDs: []string{"comment"}, FromMember: true}, "a")
	r.hasRound(Problem{IDs: []string{"ci"}}, "b")
	r.takes(ReadFeedback, Outcome{Read: "1", MayBeOpposed: true})
	r.parks("A member has commented")

	r.runsAgain(true)
	r.takes(ReadFeedback, Outcome{Read: "1", MayBeOpposed: true})
	r.parks("A member has commented")

	r.runsAgain(false)
	r.takes(ReadFeedback, Outcome{Read: "1"})
	r.takes(Land, Outcome{Merged: true})
}

func TestACommentThatLeadsToAChangeIsNoObjection(t *testing.T) {
	t.Parallel()
	r := newTrial(t)
	r.hasRound(Problem{IDs: []string{"comment"}, FromMember: true}, "b")
	r.takes(ReadFeedback, Outcome{Read: "1", MayBeOpposed: true})
	r.takes(Land, Outcome{Merged: true})
}

func (r *trial) waits(reason string) {
	r.t.Helper()
	r.Tick([]Facts{r.facts}, time.Now())
	if issue := r.Issues[0]; issue.Step != "" || !strings.Contains(issue.Reason, reason) {
		r.t.Fatalf("it does not wait for %q: %+v", reason, issue)
	}
}

func TestATurnThatTheUserHasStoppedIsNotTakenForFinished(t *testing.T) {
	t.Parallel()
	r := newTrial(t)
	r.facts.Agent.Stopped = true
	r.waits("You have stopped")

	r.facts.Agent = Agent{State: NoAgent, Turn: "1"}
	r.runsAgain(false)
	r.waits("You have stopped")

	r.runsAgain(true)
	r.takes(Send, Outcome{})
	r.facts.Agent = Agent{State: Idle, Turn: "2", Stopped: true}
	r.waits("You have stopped")

	r.facts.Agent = Agent{State: Idle, Turn: "3"}
	r.takes(ReadFeedback, Outcome{Read: "1"})
}

func TestAMergeWaitsWhileTheUserTypesToTheAgent(t *testing.T) {
	t.Parallel()
	r := newTrial(t)
	r.facts.Agent.Draft = true
	r.takes(ReadFeedback, Outcome{Read: "1"})
	r.waits("unsent text")
	r.facts.Agent.Draft = false
	r.takes(Land, Outcome{Merged: true})
}

func TestAUsageLimitThatNeverEndsParksTheIssue(t *testing.T) {
	t.Parallel()
	r := newTrial(t)
	r.facts.Agent.Limited = true
	now := time.Now()
	for range 2 * 60 {
		now = now.Add(time.Minute)
		r.Tick([]Facts{r.facts}, now)
		if r.Issues[0].Step == Send {
			r.Record(0, Outcome{}, now)
			r.facts.Agent.Turn += "+"
		}
	}
	r.parks("usage limit")
	if issue := r.Issues[0]; issue.Rounds != 0 || issue.AtLimit {
		t.Errorf("the limit has counted against it: %+v", issue)
	}
}

func TestAnIssueThatWasStartedAheadOfItsBlockerIsNotMergedAheadOfIt(t *testing.T) {
	t.Parallel()
	r := newTrial(t)
	r.facts.Blockers = []string{"K-2"}
	r.takes(ReadFeedback, Outcome{Read: "1"})
	r.parks("blocked by K-2")
}
