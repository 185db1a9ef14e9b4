package work

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/ui"
)

const codeNoPullRequest fault.Code = "pull_request_not_found"

// isPullRef tells a pull request's branch by its upstream, so that it stays a
// stranger's code when it is started again by name.
func isPullRef(ref string) bool {
	return strings.HasPrefix(ref, "refs/pull/") || strings.HasPrefix(ref, "refs/merge-requests/")
}

func (s sourcer) pullRequest(ctx context.Context, src source, exists bool) (source, error) {
	src.Stranger = true
	from, tip, err := s.findPullRequest(ctx)
	if err == nil && !s.opts.DryRun {
		s.UI.Say("Fetching %s from %s...", from.Ref, from.Remote)
		err = s.Repo.Fetch(ctx, fetchDeadline, from, "")
	}
	if !exists {
		src.NewBranch, src.Track, src.Commit = true, from, tip
		return src, err
	}
	if err != nil {
		s.UI.Warn("Using branch '%s' as it is (%s)", src.Branch, firstLine(err))
	}
	if src.Commit, err = git.Commit(ctx, s.here(), git.Heads+src.Branch); err != nil || tip == "" || tip == src.Commit || s.opts.DryRun {
		return src, err
	}
	if _, err := git.Text(ctx, s.here(), "merge-base", "--is-ancestor", src.Commit, tip); err != nil {
		s.UI.Warn("Branch '%s' has commits that the pull request lacks, so it is left as it is", src.Branch)
		return src, ctx.Err()
	}
	_, err = git.Text(ctx, s.here(), "update-ref", "-m", "iw: fast-forward", git.Heads+src.Branch, tip, src.Commit)
	src.Commit = tip
	return src, err
}

// findPullRequest asks the remotes in turn. In a fork, pull requests are upstream's.
func (s sourcer) findPullRequest(ctx context.Context) (git.Upstream, string, error) {
	refs := []string{fmt.Sprintf("refs/pull/%d/head", s.opts.PR), fmt.Sprintf("refs/merge-requests/%d/head", s.opts.PR)}
	remotes := s.git.Remotes()
	if n := slices.Index(remotes, "upstream"); n > 0 {
		remotes = slices.Insert(slices.Delete(remotes, n, n+1), 0, "upstream")
	}
	if len(remotes) == 0 || !s.online() {
		return git.Upstream{}, "", fault.New(codeFetchFailed, "A pull request has to be fetched, but there is no remote or fetching is turned off").
			WithHint("Add one with 'git remote add origin URL', and drop --no-fetch and IW_NO_FETCH")
	}
	for _, remote := range remotes {
		found, err := s.Repo.RemoteRefs(ctx, 3*refreshDeadline, remote, refs...)
		if err != nil { // the next remote's request of this number would be another one
			return git.Upstream{}, "", fault.New(codeFetchFailed, "Could not ask %s for pull request %d (%s)", remote, s.opts.PR, firstLine(err)).
				WithHint("Check that 'git ls-remote %s' works without asking for a password", remote)
		}
		for _, ref := range refs {
			if tip := found[ref]; tip != "" {
				return git.Upstream{Remote: remote, Ref: ref}, tip, nil
			}
		}
	}
	return git.Upstream{}, "", fault.New(codeNoPullRequest, "Neither %s nor %s is on %s", refs[0], refs[1], strings.Join(remotes, " or ")).
		WithHint("Check the number")
}

// vouch asks whether a pull request's code may be run. Without a yes it says
// what the user goes without.
func (p *Project) vouch(ctx context.Context, key string, opts LaunchOptions) (bool, error) {
	if opts.Yes {
		return true, nil
	}
	if p.UI.Interactive() && !opts.quiet {
		p.UI.Say("%s is a pull request, which may be a stranger's code.", key)
		if yes, err := p.UI.Confirm(ctx, "Copy your files into it, and run hooks, panes and agents there?"); yes || err != nil && !errors.Is(err, ui.ErrNoAnswer) {
			return yes, err
		}
	}
	p.UI.Warn("%s is a pull request, so it gets no files, hooks, panes or agents. Read it, then run 'iw open %s --yes'", key, key)
	return false, nil
}
