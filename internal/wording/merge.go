package wording

import (
	"fmt"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/check"
	"github.com/iterative-works/iw/internal/work/merge"
	"github.com/iterative-works/iw/internal/work/prune"
)

func (c Console) tellMerge(e event.Event) {
	switch e := e.(type) {
	case check.Running:
		c.Note("Checking %s: %s", e.Key, e.Command)
	case merge.LandsOnParent:
		c.Note("%s is stacked on the issue %s, so it lands on '%s'", e.Key, e.Parent, e.Branch)
	case event.Merged:
		switch {
		case e.PullRequest != 0:
		case e.Already:
			c.Say("'%s' has landed on %s already", e.Branch, e.Base)
		default:
			c.Say("Landed '%s' on %s, which is now at %.12s. Nothing was pushed", e.Branch, e.Base, e.Commit)
		}
	case merge.HandedOver:
		c.Say("%s was stacked on %s, and its base is now %s. Catch up with: iw sync %s", e.Key, e.Parent, e.Base, run.Quote(e.Key))
	case merge.AttemptsStay:
		c.Say("The other attempts stay. Remove them with: iw rm %s", run.Quote(e.Keys...))
	}
}

func mergeQuestion(q op.Question) prompt {
	switch q := q.(type) {
	case merge.LandWithoutWork:
		return prompt{question: "Merge without it, and keep the worktree?", declined: "Nothing was merged"}
	case merge.ChangeParent:
		declined := fmt.Sprintf("Nothing was merged. Once %s has landed, %s lands on the same base", q.Parent, q.Key)
		return prompt{question: "Merge it into " + q.Parent + "?", declined: declined}
	case merge.LandOnGuess:
		return prompt{question: "Its base is gone. Land it on " + q.Base + ", with those commits?", declined: "Nothing was merged"}
	case merge.TrashAttempts:
		return prompt{question: fmt.Sprintf("Stop the other attempts (%s), and send them to the trash?", strings.Join(q.Keys, ", "))}
	case prune.RemoveLanded:
		return prompt{question: "Remove " + strings.Join(q.Keys, ", ") + "?", declined: "Nothing was pruned"}
	}
	return prompt{}
}

// Checked prints the result of iw check. The error tells of one that has failed.
func (c Console) Checked(result check.Result) {
	if result.Passed {
		c.Say("%s has passed its check at %.12s", result.Key, result.Commit)
	}
}

// Merged prints what the events of iw merge have not said.
func (c Console) Merged(report project.Report) {
	hasLanded := report.Merge != nil && report.Merge.Commit != nil
	if hasLanded && report.Skipped != "" {
		c.keptWorktree(report.Key, report.Skipped)
	}
}

// PruneRecovery prints, in a dry run, what iw prune would do about a killed removal.
func (c Console) PruneRecovery(report project.Report) {
	if len(report.Plan) > 0 {
		c.Say("First iw would:\n  %s", strings.Join(report.Plan, "\n  "))
	}
}

// PrunePlans prints which issues iw prune skips, and what it would do with the others.
func (c Console) PrunePlans(candidates []*prune.Candidate) {
	for _, candidate := range candidates {
		c.Pruned(candidate.Report)
	}
	var stuck []string
	for _, candidate := range candidates {
		switch report := candidate.Report; {
		case len(report.Plan) > 0:
			c.Say("%s has landed on %s, so iw would:\n  %s", report.Key, candidate.LandedOn, strings.Join(report.Plan, "\n  "))
		case report.Error != nil && candidate.LandedOn != "":
			stuck = append(stuck, report.Key)
		}
	}
	if len(stuck) > 0 {
		c.Say("These have landed, but cannot be pruned yet: %s", ui.FirstFew(stuck))
	}
	if !slices.ContainsFunc(candidates, func(candidate *prune.Candidate) bool { return candidate.Report.Skipped == "" }) {
		c.Say("Nothing to prune")
	}
}

// Pruned prints why an issue stays, if it does. The events of a removal tell of one that goes.
func (c Console) Pruned(report project.Report) {
	if report.Skipped != "" {
		c.Say("Skipping %s (%s)", report.Key, report.Skipped)
	}
}

// keptWorktree follows a merge. Inside its own workspace, iw rm needs --leave.
func (c Console) keptWorktree(key, reason string) {
	command := "iw rm " + run.Quote(key) + " --delete-branch"
	if strings.HasPrefix(reason, "current") {
		command += " --leave"
	}
	c.Say("Keeping the worktree (%s). Remove it later with: %s", reason, command)
}
