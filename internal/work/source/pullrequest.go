package source

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
)

func (s search) pullRequest(ctx context.Context) error {
	s.found.Untrusted = true
	from, tip, err := s.findPullRequest(ctx)
	switch {
	case s.found.NewBranch:
		s.found.Track = from
		s.found.Commit = tip
		s.found.Fetch.AddLines(func(ctx context.Context) error { return s.fetchPullRequest(ctx, from) }, s.trackingStep(from))
		return err
	case err != nil:
		s.useAsItIs(err)
	case tip != s.found.Commit:
		s.found.Fetch.Add(func(ctx context.Context) error { return s.catchUp(ctx, from, tip) },
			"fetch %s from %s, and fast-forward branch '%s' if it is behind", from.Ref, from.Remote, s.Branch)
	}
	return ctx.Err()
}

func (s search) fetchPullRequest(ctx context.Context, from git.Upstream) error {
	s.caller.Emit(Fetching{From: from})
	return s.repo.Network().Fetch(ctx, fetchDeadline, from, "")
}

func (s search) useAsItIs(cause error) {
	s.caller.Warn("Using branch '%s' as it is (%s)", s.Branch, ui.FirstLine(cause))
}

// catchUp fetches the pull request, and arranges for its existing local branch to move to tip when the
// worktree is made. It leaves the branch as it is if that would drop a commit of the user's.
func (s search) catchUp(ctx context.Context, from git.Upstream, tip string) error {
	if err := s.fetchPullRequest(ctx, from); err != nil {
		s.useAsItIs(err)
		return ctx.Err()
	}
	behind, _ := git.IsAncestor(ctx, s.repo.Root(), s.found.Commit, tip)
	forcePushed := !behind && s.config.Upstream(s.Branch) == from && s.repo.History().OnlyFollowed(ctx, s.Branch)
	if !behind && !forcePushed {
		s.caller.Warn("Branch '%s' has commits that the pull request lacks, so it is left as it is. To drop them, run in its worktree: git reset --hard %.12s", s.Branch, tip)
		return ctx.Err()
	}
	s.found.Behind = s.found.Commit
	s.found.Commit = tip
	return nil
}

// findPullRequest asks the remotes in turn. In a fork, pull requests are upstream's.
func (s search) findPullRequest(ctx context.Context) (from git.Upstream, tip string, err error) {
	refs := []string{fmt.Sprintf("refs/pull/%d/head", s.PullRequest), fmt.Sprintf("refs/merge-requests/%d/head", s.PullRequest)}
	remotes := s.config.Remotes()
	if n := slices.Index(remotes, "upstream"); n > 0 {
		remotes = slices.Insert(slices.Delete(remotes, n, n+1), 0, "upstream")
	}
	if s.PullRemote != "" {
		remotes = []string{s.PullRemote}
	}
	if len(remotes) == 0 || !s.online {
		return from, "", fault.New(codeFetchFailed, "A pull request has to be fetched, but there is no remote or fetching is turned off").
			WithHint("Add one with 'git remote add origin URL', and drop --no-fetch and IW_NO_FETCH")
	}
	for _, remote := range remotes {
		found, err := s.repo.Network().RemoteRefs(ctx, 3*refreshDeadline, remote, refs...)
		if err != nil { // the next remote's request of this number would be another one
			return from, "", fault.New(codeFetchFailed, "Could not ask %s for pull request %d (%s)", remote, s.PullRequest, ui.FirstLine(err)).
				WithHint("Check that 'git ls-remote %s' works without asking for a password", remote)
		}
		for _, ref := range refs {
			if found[ref] != "" {
				return git.Upstream{Remote: remote, Ref: ref}, found[ref], nil
			}
		}
	}
	return from, "", fault.New(project.CodeNoPullRequest, "Neither %s nor %s is on %s", refs[0], refs[1], strings.Join(remotes, " or ")).
		WithHint("Check the number")
}
