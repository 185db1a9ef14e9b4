package start

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/project"
)

// target is the key, the branch and the folder that a name asks for.
type target struct {
	key, branch, dir string
	// attemptAt is the key, if this is one of several attempts at it.
	attemptAt string
}

func validName(ctx context.Context, p *project.Project, name string, opts Options) bool {
	_, err := targetOf(ctx, p, name, opts)
	return err == nil
}

// targetOf still gives the key if only the branch is bad.
func targetOf(ctx context.Context, p *project.Project, name string, opts Options) (t target, err error) {
	switch {
	case opts.PR > 0:
		t.key = fmt.Sprintf("PR-%d", opts.PR)
		t.branch = t.key
	case name == "" && opts.Branch != "":
		// A key that starts with a dash would read as a flag ever after.
		t.key = strings.TrimLeft(key.ForBranch(opts.Branch), "-")
		t.branch = opts.Branch
		if t.key == "" {
			return t, fault.New(project.CodeBadBranch, "No key can be made of the branch name '%s'", t.branch).
				WithHint("Give one too: iw start KEY --branch NAME")
		}
	default:
		if t.key, err = project.ReadKey(ctx, p, name); err != nil {
			return t, err
		}
		t.branch = cmp.Or(opts.Branch, branchIn(ctx, p.Repo, name, t.key), p.Config.Worktree.BranchName(p.Name(), t.key))
	}
	if !git.ValidBranch(t.branch) {
		return t, fault.New(project.CodeBadBranch, "'%s' is not a valid branch name", t.branch).WithHint("Check --branch or worktree.branch")
	}
	t.dir = p.DirFor(t.key)
	return t, nil
}

// branchIn is name if the user meant a branch by it: one that goes on after the
// key, such as IW-12-fix, or an existing one that differs from the key by case.
func branchIn(ctx context.Context, repo *git.Repo, name, parsed string) string {
	name = strings.TrimSpace(name)
	if name == parsed || key.Leading(name) == "" || !git.ValidBranch(name) {
		return ""
	}
	if exists, _ := repo.HasRef(ctx, git.Heads+name); exists || len(name) > len(parsed) {
		return name
	}
	return ""
}
