package start

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/project"
)

// target is the key, the branch and the folder that a name asks for.
type target struct {
	key, branch, dir string
	// branchNamed is set when the user has chosen the branch.
	branchNamed bool
	// keyFromBranch is set when they have given no key.
	keyFromBranch bool
	// attemptAt is the key, if this is one of several attempts at it.
	attemptAt string
	// takenBack is what a killed start or removal has left here, and a dry run counts as
	// gone. workspaceCloses says the same of its workspace.
	takenBack       git.Addition
	workspaceCloses bool
}

func validName(ctx context.Context, p *project.Project, name string, opts Options) bool {
	_, err := targetOf(ctx, p, name, opts)
	return err == nil
}

// targetOf still gives the key if only the branch is bad.
func targetOf(ctx context.Context, p *project.Project, name string, opts Options) (t target, err error) {
	switch {
	case opts.PR > 0:
		t.key = key.ForPull(opts.PR)
		t.branch = t.key
	case name == "" && opts.Branch != "":
		t.branch = opts.Branch
		t.branchNamed = true
		t.keyFromBranch = true
		if t.key, err = keyForBranch(ctx, p, t.branch); err != nil {
			return t, err
		}
	default:
		if t.key, err = project.ReadKey(ctx, p, name); err != nil {
			return t, err
		}
		t.branch = cmp.Or(opts.Branch, branchIn(ctx, p.Repo, name, t.key))
		t.branchNamed = t.branch != ""
		t.branch = cmp.Or(t.branch, p.Config.Worktree.BranchName(p.Name(), t.key))
	}
	if !git.ValidBranch(t.branch) {
		return t, fault.New(project.CodeBadBranch, "'%s' is not a valid branch name", t.branch).WithHint("Check --branch or worktree.branch")
	}
	t.dir = p.DirFor(t.key)
	return t, nil
}

// keyForBranch is the key under which the branch has been started, or else the best
// that no other branch has. Case sets no keys apart, since it may set no folders apart.
func keyForBranch(ctx context.Context, p *project.Project, branch string) (string, error) {
	all, err := p.Checkouts(ctx)
	if err != nil {
		return "", err
	}
	candidates := key.Candidates(branch)
	branchOf := map[string]string{}
	for _, c := range all {
		if c.Branch == branch && slices.Contains(candidates, c.Key) {
			return c.Key, nil
		}
		branchOf[strings.ToLower(c.Key)] = c.Branch
	}
	for _, candidate := range candidates {
		holder, taken := branchOf[strings.ToLower(candidate)]
		if unfinished, found, _ := p.StartJournal(candidate).Read(); found {
			holder = unfinished.Branch
			taken = true
		}
		if !taken || holder == branch {
			return candidate, nil
		}
	}
	return candidates[len(candidates)-1], nil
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
