package wording

import (
	"fmt"
	"strings"

	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/work/group"
	"github.com/iterative-works/iw/internal/work/pulls"
)

// In is the console for one repository of an issue that has several. Its messages start with that name.
func (c Console) In(repo string) Console {
	named := *c.Console
	named.Prefix = repo + ": "
	return Console{&named}
}

func (c Console) tellGroup(e event.Event) {
	switch e := e.(type) {
	case event.AllMerged:
		c.Say("%s has landed in %s", e.Key, strings.Join(e.Repos, ", "))
	case group.JoinedWhileRunning:
		c.Note("%s was launched without %s. To let it work there, quit it and run: iw open %s --resume --prompt TEXT", e.Agent, strings.Join(e.Repos, " and "), run.Quote(e.Key))
	case group.JoinsAsItIs:
		c.Note("%s exists already, and joins as it is. Its commits on '%s' will land with the issue", e.Dir, e.Branch)
	case group.Dropped:
		c.Say("%s goes on without %s", e.Key, e.Repo)
		if e.Root != "" {
			c.Say("To get that back: %s && %s", run.Quote("iw", "-C", e.Root, "undo", e.Key), run.Quote("iw", "open", e.Key, "--with", e.Repo))
		}
	}
}

func groupQuestion(q op.Question) prompt {
	alone, ok := q.(group.MergeWithoutLead)
	if !ok {
		return prompt{}
	}
	question := fmt.Sprintf("%s is part of an issue that is no longer in %s. Merge this part by itself?", alone.Key, alone.LeadRoot)
	return prompt{question: question, declined: "Nothing was merged"}
}

// EachResult prints the result of each part that has not failed, under its name.
func EachResult[T any](c Console, results group.Results[T], tell func(Console, T)) {
	for _, repo := range results.Repos {
		switch {
		case repo.Skipped != "":
			c.Note("Skipping %s, because %s", repo.Name, repo.Skipped)
		case repo.Error == nil && repo.Result != nil:
			tell(c.In(repo.Name), *repo.Result)
		}
	}
}

// GroupMerged prints what the events of either merge have not said.
func (c Console) GroupMerged(report group.MergeReport) {
	key := run.Quote(report.Key)
	switch {
	case len(report.Plan) > 0:
		c.Say("Then iw would %s", report.Plan[0])
	case report.Skipped == "":
	case report.AllMerged:
		c.Say("Keeping the worktrees (%s). Remove them later with: iw rm %s --delete-branch", report.Skipped, key)
	default:
		c.Say("Stopping here (%s). To go on: iw pr wait %[2]s && iw pr merge %[2]s", report.Skipped, key)
	}
}

// GroupFeedback prints the result of iw pr feedback.
func (c Console) GroupFeedback(feedback group.Feedback) {
	EachResult(c, feedback.Results, func(c Console, report pulls.FeedbackReport) {
		c.feedbackLeftOut(report)
		if report.Message == "" || report.Sent {
			c.feedbackOutcome(report)
		}
	})
	if feedback.Message != "" && !feedback.Sent {
		c.Say("%s", feedback.Message)
	}
}
