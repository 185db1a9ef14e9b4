package pulls

import (
	"context"

	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/landed"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
)

// target is where the issue's work belongs.
type target struct {
	project.EffectiveBase
	// branch is the name of that on the forge.
	branch string
}

// findTarget is the branch that the pull request goes into. If the issue's parent has landed, it is the
// parent's base.
func (s *subject) findTarget(ctx context.Context) (target, error) {
	cfg, err := s.project.Repo.Config(ctx)
	if err != nil {
		return target{}, err
	}
	bases := s.project.Bases()
	// An issue that began from a tag, or from its own remote branch, takes the project's base.
	for _, c := range []*project.Checkout{s.issue, {}} {
		base, err := bases.Destination(ctx, c, s.tip)
		if err != nil {
			return target{}, err
		}
		if branch := cfg.LocalBranch(base.Named.Ref); branch != "" && branch != s.issue.Branch {
			// A parent that has been renamed keeps its old branch on the forge, for the sake of its pull request.
			if pr := s.parentPR; base.Parent != nil && base.Parent.FollowsFormerName(s.onForge(pr.Branch)) && pr.Number != 0 {
				branch = pr.Branch
			}
			return target{EffectiveBase: base, branch: branch}, nil
		}
	}
	return target{}, fault.New(project.CodeBadBase, "%s has no other branch as its base", s.issue.Key).
		WithHint("Set worktree.base to the branch that takes pull requests")
}

// onForge is a branch of the repository that takes the pull requests.
func (s *subject) onForge(branch string) git.Upstream {
	return git.Upstream{Remote: s.forge.Remotes.Target, Ref: git.Heads + branch}
}

// mergedParent is an error if the target is the branch of a parent whose own pull request has been
// merged, though the local base does not show that yet. Work that goes into that branch never lands.
func (s *subject) mergedParent(to target) *fault.Error {
	if to.Parent == nil || (s.pr.State.Live() && s.pr.Base != to.branch) {
		return nil
	}
	pull, merged := cache.Read(s.project.Repo).MergedAt(to.Parent.Branch, to.Commit)
	if !merged {
		return nil
	}
	return fault.New(CodeNotReady, "%s goes into %s, whose own pull request #%d has been merged", s.issue.Key, to.branch, pull.Number).
		WithHint("Run 'iw pr merge %s', 'iw sync %s' and '%s'", run.Quote(to.Parent.Key), run.Quote(s.issue.Key), command("create", s.issue.Key))
}

// isAllMerged reports whether the pull request is merged, and the branch has no work beyond it.
func (s *subject) isAllMerged(ctx context.Context, to target) (bool, error) {
	if s.pr.State != forge.Merged || s.pr.Includes(s.tip) {
		return s.pr.State == forge.Merged, nil
	}
	status, err := s.project.Bases().Status(ctx, s.issue, s.tip, to.EffectiveBase)
	return status == landed.Landed, err
}

// outgrewTarget reports whether the issue's base has changed since iw chose the pull
// request's, as when its parent has landed. A base that the user chose there stays.
func (s *subject) outgrewTarget(to target) bool {
	return s.pr.Base != to.branch && s.pr.Base == s.lastPush().Target
}
