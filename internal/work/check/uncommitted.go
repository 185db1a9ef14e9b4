package check

import (
	"context"
	"slices"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/work/remove"
)

// requireCommitted refuses a worktree with uncommitted files. The result is recorded for the commit, and
// one of those files could be what makes the check pass.
func (c checker) requireCommitted(ctx context.Context) error {
	files, err := Uncommitted(ctx, c.project, c.issue)
	if err != nil || len(files) == 0 {
		return err
	}
	return fault.New(CodeUncommitted, "%s cannot be checked, because its files differ from its commit: %s", c.issue.Key, remove.SummariseWork(files)).
		WithHint("Commit, ignore or stash them. 'iw merge' and 'iw pr create' go without the check if you add --no-hooks")
}

// requireUnedited fails a check during which tracked files have changed, as when it fixes the code before
// testing it. Untracked files are allowed, since they are the check's own output.
func (c checker) requireUnedited(ctx context.Context) error {
	files, err := Uncommitted(ctx, c.project, c.issue)
	edits := slices.DeleteFunc(files, func(item trash.Item) bool { return item.Kind == trash.Untracked })
	if err != nil || len(edits) == 0 {
		return err
	}
	return fault.New(CodeFailed, "Check failed: files changed while it ran, so the result may not hold for the commit (%s)", remove.SummariseWork(edits)).
		WithHint("Commit those changes, and run it again")
}

// Uncommitted is what keeps an issue from being checked. It also has the edits that git status hides, and those in submodules.
func Uncommitted(ctx context.Context, p *project.Project, issue *project.Checkout) ([]trash.Item, error) {
	work, err := trash.Of(p.Repo).Inspect(ctx, issue.Worktree)
	isNoFile := func(item trash.Item) bool { return item.Kind == trash.Commit || item.Kind == trash.Submodule }
	return slices.DeleteFunc(work.AtRisk(), isNoFile), err
}
