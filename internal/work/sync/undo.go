package sync

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
)

// MovedLast are those of the issues that the latest run has moved. It never goes back to
// an earlier run, so that undoing twice, as after a kill, is harmless.
func (r *Run) MovedLast(issues []*project.Checkout) ([]*project.Checkout, error) {
	moved := slices.DeleteFunc(slices.Clone(issues), func(issue *project.Checkout) bool {
		h, err := r.historyOf(issue)
		return err == nil && (h.runOf() == 0 || h.runOf() != r.counter.now.Run)
	})
	if len(moved) == 0 {
		return nil, fault.New(codeNothingToUndo, "There is no sync to undo").WithHint("'git reflog BRANCH' shows where a branch has been")
	}
	return moved, nil
}

// Undo puts an inspected issue back as its last sync found it, with any later edits on top.
func (r *Run) Undo(ctx context.Context, issue *project.Checkout, req Request) (Result, error) {
	req.NoFetch = true
	result, err := r.drive(ctx, issue, req, (*job).planUndo)
	if err == nil {
		result.Outcome = Undone
	}
	return result, err
}

func (j *job) planUndo(ctx context.Context) (plan.Plan, error) {
	reason, err := j.lookAgain(ctx)
	if err != nil {
		return nil, err
	}
	issue := j.issue
	done := j.history.Done
	tip, err := j.project.Repo.Tip(ctx, git.Heads+issue.Branch)
	if err != nil {
		return nil, err
	}
	if m := j.interrupted; m != nil && m.Run != 0 && (done == nil || done.Run != m.Run) {
		// Recovery has finished an undo, or has taken the sync back.
		j.result.Sync = &project.SyncReport{Base: git.ShortName(issue.Record.Base), From: m.From, To: &tip}
		return nil, nil
	}
	switch {
	case done == nil || (reason == "" && !j.isSameBranch(ctx, done.Branch)):
		return nil, fault.New(codeNothingToUndo, "%s has no sync to undo", issue.Key).
			WithHint("'git reflog %s' shows where its branch has been", run.Quote(issue.Branch))
	case reason != "":
		return nil, fault.New(project.CodeWorkAtRisk, "'%s' was not put back (%s)", issue.Branch, reason).
			WithHint("When that is over, run: iw sync --undo %s", run.Quote(issue.Key))
	}
	combiner, err := j.combinerWithBackup(ctx, done)
	if err != nil {
		return nil, err
	}
	if tip != done.To {
		return nil, fault.New(project.CodeBranchMoved, "'%s' has moved on since the sync, and was left as it is", issue.Branch).
			WithHint("Before the sync it was at %.12s. To put the later commits there: git -C %s rebase --onto %.12[1]s %.12[3]s", done.From, run.Quote(issue.Dir), done.To)
	}
	j.result.Sync = &project.SyncReport{Base: git.ShortName(done.Before.Base), From: tip}
	back := move{Run: done.Run, From: done.To, To: done.From, Before: done.After, After: done.Before, Undoes: true, Reason: "iw sync --undo"}
	steps, err := j.planMove(ctx, combiner, back, fmt.Sprintf("put '%s' back at %.12s", issue.Branch, done.From))
	if edits, ok := errors.AsType[*git.EditConflict](err); ok {
		j.result.Sync.Conflicts = edits.Files
		return nil, fault.New(CodeConflict, "Its uncommitted work in %s builds on the sync. It was left as it is", ui.FirstFew(edits.Files)).
			WithHint("Move that work aside, then run: iw sync --undo %s", run.Quote(issue.Key))
	}
	return steps, err
}

// isSameBranch is false if the worktree has been switched to another branch, rather than had its own renamed.
func (j *job) isSameBranch(ctx context.Context, synced string) bool {
	if synced == "" || synced == j.issue.Branch {
		return true
	}
	if exists, err := j.project.Repo.HasRef(ctx, git.Heads+synced); err == nil && !exists {
		return true
	}
	renamed, _ := j.project.Repo.History().RenamedFrom(ctx, git.Heads+synced, []string{j.issue.Branch})
	return renamed != ""
}

// combinerWithBackup can read the commits and edits from before a move, even if git gc has deleted them.
func (j *job) combinerWithBackup(ctx context.Context, m *move) (git.Combiner, error) {
	backup := m.backup(j.project.Repo, j.issue)
	var restore plan.Plan
	restore.AddLines(func(ctx context.Context) error { return backup.Restore(ctx, m.From) })
	if err := restore.RunUnlessDry(ctx); err != nil {
		return git.Combiner{}, err
	}
	combiner, err := j.combiner(ctx, j.issue)
	return combiner.Reading(backup), err
}
