package wording

import (
	"fmt"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/pulls"
)

func (c Console) tellPulls(e event.Event) {
	switch e := e.(type) {
	case pulls.Pushing:
		c.Note("Pushing '%s' to %s...", e.Branch, e.Remote)
	case pulls.Replaced:
		c.Note("Replaced %.8s, which was an earlier state of this branch", e.Commit)
	case pulls.Opened:
		c.Say("Opened pull request #%d into %s: %s", e.Number, e.Base, e.URL)
	case pulls.Retargeted:
		c.Say("Pull request #%d now goes into %s: %s", e.Number, e.Base, e.URL)
	case pulls.Waiting:
		c.Note("Waiting, because %s...", e.Reason)
	case pulls.Retrying:
		c.Note("Asking again in %s (%s)", e.After.Round(time.Second), ui.FirstLine(e.Err))
	case pulls.MergedByForge:
		if e.Already {
			c.Say("Pull request #%d has been merged already", e.Number)
		} else {
			c.Say("Merged pull request #%d into %s: %s", e.Number, e.Base, e.URL)
		}
	}
}

func pullsQuestion(q op.Question) prompt {
	doubtful, ok := q.(pulls.MergeDespite)
	if !ok {
		return prompt{}
	}
	question := fmt.Sprintf("Merge pull request #%d, although %s?", doubtful.Number, strings.Join(doubtful.Doubts, "; "))
	return prompt{question: question, declined: "Nothing was merged"}
}

// PullRequest prints the result of iw pr.
func (c Console) PullRequest(r pulls.Report) {
	lines := []string{
		fmt.Sprintf("#%d %s", r.PR.Number, r.Title),
		r.PR.URL,
		"",
		fmt.Sprintf("State:   %s, into %s, at %.8s", r.PR.State, r.Base, r.Head),
		fmt.Sprintf("Checks:  %s", r.PR.Checks),
	}
	for _, check := range r.Checks {
		if check.Optional {
			check.Name += " (not required)"
		}
		lines = append(lines, strings.TrimRight(fmt.Sprintf("  %-7s  %s  %s", check.Outcome, check.Name, check.URL), " "))
	}
	lines = append(lines, "Review:  "+r.PR.Review.Words())
	for _, review := range r.Reviews {
		lines = append(lines, "  "+review.Decision.Words()+" by "+review.Author)
	}
	switch {
	case !r.PR.State.Live():
	case len(r.Obstacles) == 0:
		lines = append(lines, "Merge:   ready")
	default:
		lines = append(lines, "Merge:   not ready")
		for _, obstacle := range r.Obstacles {
			lines = append(lines, "  "+obstacle.Reason)
		}
	}
	c.Say("%s", strings.Join(lines, "\n"))
}

// PullCreated prints the result of iw pr create, where its events have not.
func (c Console) PullCreated(r pulls.CreateReport) {
	switch {
	case r.UpToDate:
		c.Say("Pull request #%d is up to date: %s", r.PR.Number, r.PR.URL)
	case !r.Created && (r.Pushed || r.Edited):
		c.Say("Updated pull request #%d: %s", r.PR.Number, r.PR.URL)
	}
}

// PullAwaited prints the result of an iw pr wait that has succeeded.
func (c Console) PullAwaited(r pulls.Report) {
	switch passed := forge.NamesOf(r.Checks, forge.Passed); {
	case r.PR.State == forge.Merged:
		c.Say("Pull request #%d has been merged", r.PR.Number)
	case len(r.Checks) == 0:
		c.Say("%.8s has no checks", r.Head)
	case r.PR.Checks == forge.Passed:
		c.Say("The checks of %.8s passed: %s", r.Head, passed)
	default:
		c.Say("The required checks of %.8s passed: %s", r.Head, passed)
	}
	for _, obstacle := range r.Obstacles {
		c.Note("It is not ready to merge, because %s", obstacle.Reason)
	}
}

// PullFeedback prints the result of iw pr feedback.
func (c Console) PullFeedback(r pulls.FeedbackReport) {
	c.feedbackLeftOut(r)
	c.feedbackOutcome(r)
}

func (c Console) feedbackLeftOut(r pulls.FeedbackReport) {
	left := r.LeftOut
	if left.Strangers > 0 {
		c.Note("Comments from outside the project are left out (%d): %s", left.Strangers, r.PR.URL)
	}
	if left.Bots > 0 {
		c.Note("Comments of bots that are not in forge.reviewers are left out (%d): %s", left.Bots, ui.FirstFew(left.BotNames))
	}
	if left.SentBefore > 0 {
		c.Note("What the agent has been sent before is left out (%d). Without --send, it is printed", left.SentBefore)
	}
	if left.TooLong > 0 {
		c.Note("What did not fit into one message is left out (%d). The next --send has it", left.TooLong)
	}
}

func (c Console) feedbackOutcome(r pulls.FeedbackReport) {
	switch left := r.LeftOut; {
	case r.Sent:
		c.Say("Sent the feedback on pull request #%d to the agent of %s", r.PR.Number, r.Key)
	case r.Message != "":
		c.Say("%s", r.Message)
	case left.Strangers+left.Bots+left.SentBefore > 0:
		c.Note("Pull request #%d has no other feedback", r.PR.Number)
	default:
		c.Note("Pull request #%d has no failed check and no unresolved comment", r.PR.Number)
	}
}

// PullMerged prints the result of iw pr merge, where its events have not.
func (c Console) PullMerged(r pulls.MergeReport) {
	key := run.Quote(r.Key)
	switch {
	case len(r.Plan) > 0 || r.PR == nil:
	case r.PR.Obstacle == forge.InQueue:
		c.Say("Pull request #%d is in the merge queue: %s", r.PR.Number, r.PR.URL)
		c.Say("Keeping the worktree until it is merged. To wait for that and remove it: iw pr wait %[1]s && iw pr merge %[1]s", key)
	case r.PR.State == forge.Merged && r.Skipped != "":
		c.keptWorktree(r.Key, r.Skipped)
	}
}
