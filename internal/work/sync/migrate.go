package sync

import (
	"context"
	"maps"
	"slices"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
)

// migrate hands the moves that an older iw has stored by branch to the branches' worktrees.
// Those of a branch without a worktree stay, since that may come back from the trash.
func (c *counter) migrate(ctx context.Context, p *project.Project) error {
	branches := slices.Concat(slices.Collect(maps.Keys(c.now.Pending)), slices.Collect(maps.Keys(c.now.Done)))
	if len(branches) == 0 {
		return nil
	}
	all, err := p.Checkouts(ctx)
	if err != nil {
		return err
	}
	c.older = map[string]history{}
	var steps plan.Plan
	for _, branch := range slices.Compact(slices.Sorted(slices.Values(branches))) {
		issue, exists, err := findBranch(ctx, p, all, branch)
		if err != nil {
			return err
		}
		if issue == nil && exists {
			continue
		}
		if issue != nil {
			h := history{Pending: c.now.Pending[branch], Done: c.now.Done[branch]}
			c.older[issue.Admin] = h
			steps.AddLines(func(ctx context.Context) error { return adopt(ctx, p.Repo, issue, h) })
		}
		delete(c.now.Pending, branch)
		delete(c.now.Done, branch)
	}
	steps.AddLines(func(context.Context) error { return c.file.Write(c.now) })
	return steps.RunUnlessDry(ctx)
}

// findBranch gives the issue that has the branch, also under a new name, or nil.
func findBranch(ctx context.Context, p *project.Project, all []*project.Checkout, branch string) (issue *project.Checkout, exists bool, err error) {
	byBranch := map[string]*project.Checkout{}
	for _, c := range all {
		if c.Branch != "" && !c.IsMain {
			byBranch[c.Branch] = c
		}
	}
	exists, err = p.Repo.HasRef(ctx, git.Heads+branch)
	if err == nil && !exists && len(byBranch) > 0 {
		branch, err = p.Repo.History().RenamedFrom(ctx, git.Heads+branch, slices.Collect(maps.Keys(byBranch)))
	}
	return byBranch[branch], exists, err
}

func adopt(ctx context.Context, repo *git.Repo, issue *project.Checkout, h history) error {
	for _, m := range []*move{h.Pending, h.Done} {
		if m != nil { // git gc may have deleted its edits, which an undo can do without
			_ = m.backup(repo, issue).Add(ctx, append(m.Contents.Trees(), m.From)...)
		}
	}
	if m := h.Pending; m != nil && !issue.Missing {
		req := git.UpdateRequest{Worktree: issue.Worktree, From: m.From, To: m.To, Reason: m.Reason}
		if err := repo.AdoptKilledUpdate(ctx, req, m.Contents); err != nil {
			return err
		}
	}
	return historyFile(issue).Write(h)
}
