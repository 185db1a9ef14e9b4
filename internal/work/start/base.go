package start

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/source"
)

// baseRef is --base as git reads it. An issue stands for its branch, unless a ref has
// that very name. Anything else is left for git.
func (s *starter) baseRef(ctx context.Context, linked []*project.Checkout) (string, error) {
	p := s.project
	base := s.opts.Base
	if base == "" {
		return "", nil
	}
	issue, err := project.ReadKey(ctx, p, base)
	if strings.Contains(base, "://") && err != nil {
		return "", err
	}
	if key.Leading(base) != "" && !strings.EqualFold(base, issue) {
		issue = "" // a branch such as ENG-5-login, or a revision
	}
	isKey := slices.ContainsFunc(linked, func(c *project.Checkout) bool { return c.Key == base })
	mayBeIssue := issue != "" || isKey || isPath(base)
	if !mayBeIssue || git.FullName(ctx, p.Repo.HereOrRoot(), base) != "" {
		return base, nil
	}
	c, err := p.Find(ctx, base)
	switch {
	case err != nil:
		return s.branchOfIssue(ctx, issue)
	case c.Branch == "":
		return "", fault.New(project.CodeBadBase, "%s is on no branch, so it cannot be a base", c.Key).
			WithHint("Switch it to a branch, or give --base a commit")
	}
	return git.Heads + c.Branch, nil
}

// isPath is true of no name that git would take for a branch.
func isPath(name string) bool { return filepath.IsAbs(name) || strings.HasPrefix(name, ".") }

// branchOfIssue is the base for an issue that has no worktree: its usual branch, or
// else its only one.
func (s *starter) branchOfIssue(ctx context.Context, issue string) (string, error) {
	p := s.project
	branches, err := s.batch.sources.AskBranches(ctx)
	if err != nil {
		return "", err
	}
	for _, name := range []string{s.opts.Base, p.Config.Worktree.BranchName(p.Name(), issue)} {
		if slices.ContainsFunc(branches, func(b source.Branch) bool { return b.Name == name }) {
			return name, nil
		}
	}
	switch similar := similarBranches(p, issue, branches); len(similar) {
	case 0:
		return s.opts.Base, nil // digits may be a commit
	case 1:
		return similar[0].Name, nil
	default:
		return "", fault.New(project.CodeBadBase, "%s has several branches: %s", issue, listBranches(similar)).WithHint("Give --base one of them")
	}
}
