package runner

import (
	"context"
	"slices"

	"github.com/iterative-works/iw/internal/backlog"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/group"
	"github.com/iterative-works/iw/internal/work/merge"
	"github.com/iterative-works/iw/internal/work/pulls"
	"github.com/iterative-works/iw/internal/work/remove"
)

// land merges only a branch that has its base's latest commit, since only that has been checked.
func (s stepper) land(ctx context.Context) (backlog.Outcome, error) {
	anyMoved := false
	conflict, err := s.each(ctx, part.isToLand, func(s stepper, ctx context.Context) (backlog.Outcome, error) {
		moved, conflict, err := s.sync(ctx)
		anyMoved = anyMoved || moved
		return conflict, err
	})
	if err != nil || anyMoved || conflict.Problem != nil {
		return conflict, err
	}
	outcome, err := s.merge(ctx)
	if s.outcomeOf(err).Refusal == "" || !slices.ContainsFunc(s.parts, part.hasPull) {
		return outcome, err
	}
	// What has come since the last look, such as a comment or another run of CI, need not take a person.
	if news, failed := s.readAllFeedback(ctx); failed == nil && news.Problem != nil {
		return news, nil
	}
	if s.pullHasChanged(ctx) {
		return backlog.Outcome{}, nil
	}
	return outcome, err
}

// pullHasChanged reports whether the forge has news since the step was decided on.
func (s stepper) pullHasChanged(ctx context.Context) bool {
	return slices.ContainsFunc(s.parts, func(p part) bool {
		if !p.hasPull() {
			return false
		}
		found, err := p.forge.Renew(ctx, p.Checkout)
		return err == nil && pullFactsOf(found[p.Checkout.Branch], p.work.Head) != p.pullFacts()
	})
}

// clearAway has nothing left to merge, so that a merge only removes the issue.
func (s stepper) clearAway(ctx context.Context) (backlog.Outcome, error) {
	if s.pull.State != forge.Merged { // the work has landed another way, so its pull request is left alone
		s.pull = hosting.Pull{}
	}
	outcome, err := s.merge(ctx)
	if err != nil && s.outcomeOf(err).Trouble == "" {
		return backlog.Outcome{Merged: true, Refusal: "Its worktree stays: " + ui.FirstLine(err)}, nil
	}
	return outcome, err
}

func (s stepper) merge(ctx context.Context) (outcome backlog.Outcome, err error) {
	opts := merge.Options{Checked: s.head}
	var report project.Report
	switch {
	case s.parts.isGroup():
		var merged group.MergeReport
		merged, err = s.mergeGroup(ctx)
		report = merged.Report
		outcome.Merged = merged.AllMerged
	case s.forge != nil && s.pull.Number > 0:
		var merged pulls.MergeReport
		merged, err = pulls.Merge(ctx, s.project, s.caller, remove.TargetOf(s.checkout), pulls.MergeRequest{Options: opts})
		report = merged.Report
		outcome.Merged = merged.PR != nil && merged.PR.State == forge.Merged
	default:
		report, err = merge.Merge(ctx, s.project, s.caller, remove.TargetOf(s.checkout), merge.Request{Options: opts, Method: project.ByMerge})
		outcome.Merged = report.Merge != nil && report.Merge.Commit != nil
	}
	switch {
	case !outcome.Merged:
		return outcome, err
	case err != nil:
		outcome.Refusal = "Its worktree stays: " + ui.FirstLine(err)
	case report.Skipped != "":
		outcome.Refusal = "Its worktree stays (" + report.Skipped + ")"
	}
	return outcome, nil
}

func (s stepper) mergeGroup(ctx context.Context) (group.MergeReport, error) {
	switch whole := s.group(ctx); {
	case s.state.Step == backlog.ClearAway:
		return whole.ClearAway(ctx, s.parts.heads())
	case s.forge != nil:
		return whole.MergePulls(ctx, pulls.MergeRequest{}, s.parts.heads())
	default:
		return whole.Merge(ctx, merge.Request{Method: project.ByMerge}, s.parts.heads())
	}
}
