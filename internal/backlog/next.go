package backlog

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Room is what the other issues of the run leave free.
type Room struct {
	// Turn is set if one more agent may open a turn.
	Turn bool
	// Check is set if no hooks.check runs, and Merge if no other issue is being merged.
	Check, Merge bool
}

// decision is one call of Next.
type decision struct {
	Issue
	facts  Facts
	room   Room
	policy Policy
	now    time.Time
}

// Next is the issue with its next step, or with what it waits for.
func Next(issue Issue, facts Facts, room Room, policy Policy, now time.Time) Issue {
	d := &decision{Issue: issue, facts: facts, room: room, policy: policy, now: now}
	// Each of these reports whether it has decided. If not, all is well so far.
	for _, decide := range []func() bool{
		d.leave,
		d.hold,
		d.start,
		d.followAgent,
		d.deliver,
		d.followMerge,
		d.commit,
		d.check,
		d.review,
		d.land,
	} {
		if decide() {
			break
		}
	}
	return d.Issue
}

// leave lets go of an issue that the user has merged or removed.
func (d *decision) leave() bool {
	switch {
	case d.facts.Merged:
		d.await(Merged, forFree, "")
	case d.facts.Removed:
		d.Withdrawn = true
	default:
		return false
	}
	d.hasTurn = false
	return true
}

// hold leaves an issue as it is while it may take no step.
func (d *decision) hold() bool {
	switch {
	case d.Step != "" || d.Withdrawn || d.Stage == Merged || d.Stage == Parked:
	case d.facts.Refusal != "":
		d.park(d.facts.Refusal, d.rerunHint("See 'iw status "+d.Key+"'"))
	case d.facts.Trouble != "":
		d.await(d.Stage, forOthers, d.facts.Trouble)
	default:
		return d.now.Before(d.notBefore)
	}
	return true
}

func (d *decision) start() bool {
	switch {
	case d.facts.Exists:
		return false
	case len(d.facts.Blockers) > 0:
		d.awaitBlockers()
	case !d.room.Turn:
		d.await(Queued, forFree, "")
	default:
		d.hasTurn = true
		d.take(Working, Start)
	}
	return true
}

func (d *decision) awaitBlockers() {
	d.await(Queued, forBlockers, "It is blocked by "+strings.Join(d.facts.Blockers, ", "))
}

// followAgent waits for the agent's turn, whoever has begun it, and deals with its end.
func (d *decision) followAgent() bool {
	agent := d.facts.Agent
	if d.Outbox != nil && !d.Outbox.Tried.IsZero() && agent.Received {
		d.delivered() // a run was killed before it could note that
	}
	if agent.State == Idle && agent.Stopped {
		d.Stopped = agent.Turn
	}
	d.hasTurn = agent.State == Busy || (d.Awaited != "" && agent.State != Asking)
	switch {
	case agent.State == SetupFailed:
		d.park(agent.Question, d.rerunHint("Mend that, and run 'iw open "+d.Key+"'"))
	case agent.State == Asking:
		d.await(Working, forOthers, "Its agent asks: "+agent.Question)
		d.Question = &agent.Question
	case agent.State == Unknown:
		d.await(Working, forOthers, "iw cannot tell what its agent is doing")
	case agent.State == Busy && agent.Limited:
		d.awaitLimit()
	case agent.State == Busy:
		d.await(Working, forWork, "")
	case d.turnWasStopped() && agent.Turn != d.Turn && agent.Turn != d.mayRestart:
		d.hasTurn = false
		d.await(Working, forOthers, "You have stopped its agent's turn. Send it a message, or run it with --retry")
	case agent.Turn != d.Turn && agent.Turn != "":
		return d.endTurn()
	case d.Awaited != "" && agent.State == NoAgent:
		return d.endTurn()
	case d.Awaited != "":
		d.await(Working, forOthers, "Its agent has not reacted to its last message")
	default:
		return false
	}
	return true
}

func (d *decision) turnWasStopped() bool { return d.Stopped != "" && d.Stopped == d.facts.Agent.Turn }

// limitPause is how long an agent rests at a usage limit whose end it does not know.
const limitPause = 15 * time.Minute

// awaitLimit reports whether the usage limit is still on.
func (d *decision) awaitLimit() bool {
	if d.limitSince.IsZero() {
		d.limitSince = d.now
	}
	if ends := d.facts.Agent.LimitEnds; ends.After(d.limitSince) {
		d.await(Working, forOthers, "Its agent is at a usage limit until "+ends.Format("15:04"))
		if d.now.Before(ends) {
			d.wait = forFree
		}
		return d.now.Before(ends)
	}
	d.await(Working, forOthers, "Its agent is at a usage limit")
	return d.now.Before(d.limitSince.Add(limitPause))
}

// endTurn counts a turn that is over, and has it tried again if it did not finish.
func (d *decision) endTurn() bool {
	agent := d.facts.Agent
	if agent.Limited && d.awaitLimit() {
		return true
	}
	asked := d.Awaited
	neverBegan := agent.Turn == d.Turn || agent.Turn == ""
	unfinished := agent.Unfinished || d.turnWasStopped()
	changed := d.facts.Work.state() != d.Work
	d.Turn = agent.Turn
	d.Work = d.facts.Work.state()
	d.Awaited = ""
	d.Briefed = d.Briefed || !neverBegan
	d.hasTurn = false
	d.limitSince = time.Time{}
	if changed {
		d.IdleTurns = 0
		d.waited = 0
	} else if asked != "" && asked != CommitRequest && !agent.Limited {
		d.IdleTurns++
	}
	finished := !neverBegan && !unfinished
	if d.ReplyDue && d.Outbox == nil && (changed || finished) {
		d.ReplyDue = false
		d.Objection = d.Objection || !changed
	}
	switch {
	case d.Outbox != nil: // the turn was the user's own
		return false
	case agent.Limited:
		d.post(Message{Kind: LimitOver, Text: limitOverText})
	case neverBegan:
		d.park("Its agent has exited without a turn", d.rerunHint("See why with 'iw read "+d.Key+"'"))
		d.Briefed = d.Briefed && asked != Task
	case unfinished:
		d.sendBack(Problem{Summary: "Its agent's turn did not finish", Text: unfinishedText}, d.policy)
	default:
		return false
	}
	return d.Stage == Parked
}

// hasDraft holds back a message, and a merge too, since that closes the agent's workspace.
const hasDraft = "You have unsent text in its agent's input box"

// deliver sends the outbox, which first of all holds the task.
func (d *decision) deliver() bool {
	if !d.Briefed && !d.facts.Work.HasCommits && !d.facts.Work.Landed {
		d.post(Message{Kind: Task})
	}
	d.Briefed = true
	switch {
	case d.Outbox == nil:
		return false
	case d.facts.Agent.Draft:
		d.await(Working, forOthers, hasDraft)
	case !d.room.Turn:
		d.await(Queued, forFree, "")
	default:
		message := *d.Outbox
		if message.Tried.IsZero() {
			message.Tried = d.now
		}
		d.Outbox = &message
		d.Work = d.facts.Work.state()
		d.hasTurn = true
		d.take(Working, Send)
	}
	return true
}

// followMerge is for work that has gone on without this run.
func (d *decision) followMerge() bool {
	landed := d.facts.Work.Landed || d.facts.Pull.State == PullMerged
	switch {
	case landed && d.policy.Merge && d.facts.Agent.Draft:
		d.await(Merged, forFree, "Its worktree stays. "+hasDraft)
	case landed && d.policy.Merge:
		d.take(Ready, ClearAway)
	case landed:
		d.await(Merged, forFree, "")
	case d.facts.Pull.State == PullClosed:
		d.park("Its pull request has been closed", d.rerunHint("Reopen it, or remove the issue with 'iw rm "+d.Key+"'"))
	case d.facts.Pull.State == InMergeQueue:
		d.await(Ready, forOthers, d.facts.Pull.Reason)
	default:
		return false
	}
	return true
}

// commit sees to it that all of the agent's work, and nobody else's, is in commits.
func (d *decision) commit() bool {
	work := d.facts.Work
	switch {
	case work.Operation == "merge" && d.MergesBase && work.state() == d.Work:
		d.take(Working, Commit)
	case work.Operation != "" && work.state() == d.Work:
		summary := "A " + work.Operation + " is still in progress"
		return d.complain(Problem{Summary: summary, Text: summary + " in this worktree. Finish it, or abort it."})
	case (work.Uncommitted != "" || work.Operation != "") && work.state() != d.Work:
		d.await(Working, forOthers, "It has uncommitted changes that its agent did not make")
	case work.Uncommitted != "" && !d.AskedToCommit:
		d.AskedToCommit = true
		d.post(Message{Kind: CommitRequest, Text: commitRequestText})
		return d.deliver()
	case work.Uncommitted != "":
		d.take(Working, Commit)
	case !work.HasCommits && d.mayAskAgainForCommit:
		d.mayAskAgainForCommit = false
		return d.complain(Problem{Summary: "It has no commit", Text: noCommitText})
	case !work.HasCommits:
		d.parkAtLimit(NoCommit)
	default:
		return false
	}
	return true
}

// NoCommit is the reason of an issue whose agent has finished without a commit.
const NoCommit = "Its agent has finished without a commit"

func (d *decision) complain(problem Problem) bool {
	d.sendBack(problem, d.policy)
	return d.Stage == Parked || d.deliver()
}

func (d *decision) hasCheck() bool { return d.policy.HasCheck || d.facts.Members.HaveCheck }

func (d *decision) check() bool {
	switch {
	case !d.hasCheck() || d.Checked == d.facts.Work.Head:
		return false
	case !d.room.Check:
		d.await(Checking, forFree, "")
	default:
		d.take(Checking, Check)
	}
	return true
}

// review takes the commit to the forge, and the forge's complaints to the agent.
func (d *decision) review() bool {
	pull := d.facts.Pull
	switch {
	case d.facts.Work.Conflicts || pull.State == Conflicting:
		d.take(Review, Sync)
	case !d.policy.HasForge:
		return false
	case pull.State == NotKnown && pull.Reason == "":
		d.await(Review, forWork, "")
	case pull.State == NotKnown:
		d.await(Review, forOthers, pull.Reason)
	case pull.State == Unpublished:
		d.take(Review, Publish)
	case pull.State == CIFailed || pull.Revision != d.read:
		d.take(Review, ReadFeedback)
	case pull.State == Pending:
		d.await(Review, forWork, pull.Reason)
	case pull.State == NeedsPerson && d.policy.Merge:
		d.await(Review, forOthers, pull.Reason)
	case pull.State == NeedsPerson:
		d.park(pull.Reason, d.rerunHint("See 'iw pr "+d.Key+"'"))
	default:
		return false
	}
	return true
}

// landingLimit is how often an issue may catch up with a base that others keep moving.
const landingLimit = 10

func (d *decision) land() bool {
	// An approval that the forge waits for anyway may lift the objection.
	approvalIsDue := d.policy.Merge && d.facts.Pull.State == AwaitsReview
	switch {
	case (d.Objection || d.ReplyDue) && !approvalIsDue:
		hint := fmt.Sprintf("Read it with 'iw pr feedback %[1]s'. Have them approve, or merge it yourself with 'iw pr merge %[1]s'", d.Key)
		d.park("A member has commented on it, and its agent has changed nothing in reply", d.rerunHint(hint))
	case !d.policy.Merge:
		d.await(Ready, forFree, "")
	case d.facts.Members.Unchecked != "":
		d.park("No check has run on its work in "+d.facts.Members.Unchecked+", so iw does not merge it", d.rerunHint("Merge it yourself, or set hooks.check there"))
	case !d.hasCheck() && !d.facts.Pull.HasCI:
		d.park("No check has run on it, so iw does not merge it", d.rerunHint("Merge it yourself, or set hooks.check"))
	case d.facts.Pull.State == AwaitsReview:
		d.await(Ready, forOthers, d.facts.Pull.Reason)
	case len(d.facts.Blockers) > 0: // the user has started it ahead of them
		d.awaitBlockers()
	case d.facts.Agent.Draft:
		d.await(Ready, forOthers, hasDraft)
	case d.landings >= landingLimit:
		d.park("Its base or its pull request has changed each time that it was about to be merged", d.rerunHint("Wait for a quieter moment"))
	case !d.room.Merge:
		d.await(Ready, forFree, "")
	default:
		d.take(Ready, Land)
	}
	if d.Stage == Ready {
		d.ReadyAt = d.facts.Work.Head
	}
	return true
}

// keepsMergeTurn reports whether an issue that has begun to land is still on its way, by itself.
// After a minute of trouble, the others may go ahead.
func (i Issue) keepsMergeTurn() bool {
	onItsWay := slices.Contains([]Stage{Checking, Review, Ready}, i.Stage) && !i.Withdrawn
	return onItsWay && (i.wait != forOthers || (i.pause > 0 && i.pause < longestPause))
}
