package start

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/source"
)

// settleTrust asks about a stranger's code.
func (s *starter) settleTrust(ctx context.Context, src *source.Source) (plan.Plan, error) {
	if err := s.inheritDistrust(ctx, src); err != nil || !src.Untrusted {
		return nil, err
	}
	trusted, err := s.launch.ConfirmTrust(ctx, s.issue.Key)
	src.Untrusted = !trusted
	return nil, err
}

// inheritDistrust has a new branch count as a pull request if it starts from one in
// which the user has not agreed to run anything: it has the same code.
func (s *starter) inheritDistrust(ctx context.Context, src *source.Source) error {
	if !src.NewBranch || src.BaseCommit == "" {
		return nil
	}
	base := src.Base
	if base == "" {
		base = refOfRevision(cmp.Or(s.opts.Base, s.project.Config.Worktree.Base))
	}
	name, err := untrustedAt(ctx, s.project, base)
	if name == "" {
		return err
	}
	src.Untrusted = true
	if !s.opts.Yes {
		s.caller.Emit(DistrustInherited{Key: s.issue.Key, PullRequest: name})
	}
	return nil
}

// refOfRevision is the branch from which one such as PR-9~2 counts back, or HEAD.
func refOfRevision(revision string) string {
	if end := strings.IndexAny(revision, "~^@"); end >= 0 {
		revision = revision[:end]
	}
	if revision == "" || revision == "HEAD" {
		return "HEAD"
	}
	return git.Heads + revision
}

// untrustedAt names the untrusted pull request that ref stands for, or is empty.
func untrustedAt(ctx context.Context, p *project.Project, ref string) (string, error) {
	branch, isBranch := strings.CutPrefix(ref, git.Heads)
	if isBranch && p.Repo.BranchAt(ctx, p.Repo.Root()) == branch {
		return "", nil // the user has checked it out by hand
	}
	holds := func(c *project.Checkout) bool {
		return isBranch && c.Branch == branch || ref == "HEAD" && c.Dir == p.Repo.Here
	}
	all, err := project.CheckoutsAbout(ctx, p, holds)
	if err != nil {
		return "", err
	}
	if n := slices.IndexFunc(all, holds); n >= 0 {
		if !all[n].Record.Untrusted {
			return "", nil
		}
		return all[n].Key, nil
	}
	cfg, err := p.Repo.Config(ctx)
	if err != nil || !isBranch || !source.IsPullRequest(cfg, branch) {
		return "", err
	}
	return branch, nil
}
