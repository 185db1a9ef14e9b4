package work

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/port"
)

// Reasons for which a branch is not merged.
const (
	codeNothingToMerge fault.Code = "nothing_to_merge"
	codeMergeConflict  fault.Code = "merge_conflict"
	codeBaseBusy       fault.Code = "base_busy"
)

// MergeMethod is how a branch's commits get onto its base.
type MergeMethod string

// Plain merging is a fast-forward where that is possible.
const (
	ByMerge  MergeMethod = "merge"
	BySquash MergeMethod = "squash"
	ByRebase MergeMethod = "rebase"
)

// MergeOptions are the flags of iw merge.
type MergeOptions struct {
	RetireOptions
	Method MergeMethod
	// Message is for a merge or squash commit. If empty, iw writes one.
	Message string
	Keep    bool
}

// MergeReport is where a branch has landed.
type MergeReport struct {
	Base   string      `json:"base"`
	Method MergeMethod `json:"method"`
	// Commit is the base's head afterwards, or null in a dry run.
	Commit *string `json:"commit"`
}

// Merge lands an issue's branch on its local base, and then removes the issue
// as Prune would. The report's Merge is set once the branch has landed.
func Merge(ctx context.Context, p *Project, name string, opts MergeOptions) (Report, error) {
	if !opts.DryRun {
		// The removal may not have been a merge's, so finishing it is no success.
		if report, _, err := p.finishKilledRemoval(ctx, name, RemoveOptions{}); err != nil {
			return report, err
		}
	}
	issue, err := p.FindPresent(ctx, name)
	if err != nil {
		return Report{}, p.pointToTrash(name, err)
	}
	report, agreed, err := p.clearToMerge(ctx, issue, opts)
	if !agreed {
		return report, err
	}
	l := landing{Project: p, issue: issue, opts: opts}
	if err := l.land(ctx); err != nil {
		return Report{}, err
	}
	if !opts.Keep {
		if report, err = p.retire(ctx, issue, l.tip, opts.RetireOptions); err != nil && !opts.DryRun {
			err = fmt.Errorf("'%s' has landed on %s, but its removal failed: %w", issue.Branch, l.branch, err)
		}
	}
	report.Merge = &MergeReport{Base: l.branch, Method: opts.Method}
	if !opts.DryRun {
		if report.Merge.Commit = &l.result; report.Skipped != "" {
			p.UI.Say("Keeping the worktree (%s). Remove it later with: iw rm %s --delete-branch", report.Skipped, run.Quote(issue.Key))
		}
		return report, err
	}
	if report.Plan = append([]string{l.words()}, report.Plan...); report.Skipped != "" {
		report.Plan = append(report.Plan, "keep the worktree ("+report.Skipped+")")
	}
	p.UI.Say("To merge %s, iw would:\n  %s", issue.Key, strings.Join(report.Plan, "\n  "))
	return report, err
}

// clearToMerge refuses a branch that is still being worked on, and asks about
// changes that would be left out. A no is no error.
func (p *Project) clearToMerge(ctx context.Context, issue *Issue, opts MergeOptions) (report Report, agreed bool, err error) {
	switch {
	case issue.recordErr != nil:
		return report, false, issue.recordErr
	case issue.IsMain:
		return report, false, fault.New(codeMainCheckout, "%s is the main checkout, which has no base", issue.Dir).WithHint("'iw list' shows the issues")
	case issue.Branch == "":
		return report, false, fault.New(codeNothingToMerge, "%s is on no branch", issue.Key).WithHint("Give it one: git -C %s switch -c NAME", run.Quote(issue.Dir))
	}
	var workspace *port.Workspace
	if found, err := p.workspaceOf(ctx, issue); err == nil {
		workspace = &found
	} else if !errors.Is(err, port.ErrNotFound) {
		return report, false, err
	}
	report = p.report(ctx, issue, workspace)
	work, err := p.trash().Inspect(ctx, issue.Worktree)
	if err != nil {
		return report, false, err
	}
	// Whoever merges from the inside, an agent included, knows the state of the work.
	stays := opts.Keep || workspace != nil && workspace.Current || p.Repo.Here == issue.Dir
	if busy := p.busyWords(issue, workspace); busy != "" && !stays {
		return report, false, fault.New(codeWorkAtRisk, "%s was not merged, because %s", issue.Key, busy).
			WithHint("Wait for it with 'iw wait %s', or add --keep to land what is committed so far", issue.Key)
	}
	left := work.AtRisk()
	for _, item := range left {
		if item.Kind == trash.Operation {
			return report, false, fault.New(codeWorkAtRisk, "%s was not merged, because it has a %s in progress", issue.Key, item.Name).
				WithHint("Finish or abort that first; 'git -C %s status' says how", run.Quote(issue.Dir))
		}
	}
	if len(left) == 0 {
		return report, true, nil
	}
	p.UI.Warn("This is not committed, and is left out of the merge:\n%s", listWork(left))
	if stays || opts.Yes || opts.DryRun {
		return report, true, nil
	}
	if agreed, err = p.UI.Confirm(ctx, "Merge without it, and keep the worktree?"); errors.Is(err, ui.ErrNoAnswer) {
		err = fault.New(codeWorkAtRisk, "%s was not merged, because it holds uncommitted work: %s", issue.Key, summariseWork(left)).
			WithHint("Commit it, or add --yes to merge without it and keep the worktree")
	} else if err == nil && !agreed {
		p.UI.Say("Nothing was merged")
	}
	return report, agreed, err
}
