package source

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/parallel"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
)

// askDeadline is for asking a remote what it has.
const askDeadline = 4 * time.Second

// remoteBranch finds the one remote that has the wanted branch, if any does. The
// remotes are asked, since a colleague's new branch has no tracking ref yet.
func (s search) remoteBranch(ctx context.Context) (git.Upstream, error) {
	if named, ok := s.remoteNamedByBase(); ok {
		return named, nil
	}
	remotes := s.remotesWith(ctx, s.Branch)
	if len(remotes) == 0 {
		// As a new branch, origin/fix would have none of the code that its name promises.
		if meant, ok := s.config.RemoteBranch(s.Branch); ok && s.remoteHas(ctx, meant) {
			return git.Upstream{}, fault.New(project.CodeBadBranch, "'%s' names a branch of the remote %s, not a local one", s.Branch, meant.Remote).
				WithHint("To check it out, use --branch %s", run.Quote(git.ShortName(meant.Ref)))
		}
		return git.Upstream{}, ctx.Err()
	}
	chosen := s.chooseRemote(ctx, remotes)
	if !slices.Contains(remotes, chosen) {
		return git.Upstream{}, onSeveralRemotes(s.Branch, remotes)
	}
	return git.Upstream{Remote: chosen, Ref: git.Heads + s.Branch}, nil
}

// remoteNamedByBase reads a --base such as fork/fix for the branch fix, which only chooses the remote.
func (s search) remoteNamedByBase() (git.Upstream, bool) {
	named, ok := s.config.RemoteBranch(s.Base)
	return named, ok && named.Ref == git.Heads+s.Branch
}

func (s search) chooseRemote(ctx context.Context, remotes []string) string {
	if len(remotes) == 1 {
		return remotes[0]
	}
	chosen := s.config.Get("checkout.defaultremote")
	if !slices.Contains(remotes, chosen) && s.caller.Interactive() {
		chosen, _ = s.caller.Ask(ctx, WhichRemote{Branch: s.Branch, Remotes: remotes})
	}
	return chosen
}

func onSeveralRemotes(branch string, remotes []string) error {
	return fault.New(codeAmbiguousRemote, "Branch '%s' is on several remotes: %s", branch, strings.Join(remotes, ", ")).
		WithHint("Choose one with --base, as in --base %s", run.Quote(remotes[0]+"/"+branch))
}

// warnIfUnfetched says when git will not honour the tracking of u.
func (s search) warnIfUnfetched(u git.Upstream) {
	if s.config.Fetches(u) {
		return
	}
	branch := git.ShortName(u.Ref)
	s.caller.Warn("This clone does not fetch '%s' from %s, so git status will show no upstream. To change that: %s",
		branch, u.Remote, run.Quote("git", "remote", "set-branches", "--add", u.Remote, branch))
}

// remotesWith lists the remotes that have branch, asking them all at once.
func (s search) remotesWith(ctx context.Context, branch string) []string {
	remotes := s.config.Remotes()
	has := parallel.Map(remotes, len(remotes), func(remote string) bool {
		return s.remoteHas(ctx, git.Upstream{Remote: remote, Ref: git.Heads + branch})
	})
	var with []string
	for n, remote := range remotes {
		if has[n] {
			with = append(with, remote)
		}
	}
	return with
}

// remoteHas reports whether the remote has the branch. If the remote does not answer, it warns and reports false.
func (f *Finder) remoteHas(ctx context.Context, u git.Upstream) bool {
	has, err := f.ask(ctx, u)
	if err != nil && ctx.Err() == nil {
		f.caller.Warn("Could not ask %s whether it has this branch, so iw assumes that it does not (%s)", u.Remote, ui.FirstLine(err))
	}
	return has
}

// remoteLacks is true only if the remote has answered, and does not have the branch.
func (f *Finder) remoteLacks(ctx context.Context, u git.Upstream) bool {
	has, err := f.ask(ctx, u)
	return f.online && !has && err == nil
}

// ask looks for a remote-tracking ref first, and asks the remote only if there is none. It is safe for
// concurrent use.
func (f *Finder) ask(ctx context.Context, u git.Upstream) (has bool, err error) {
	if known, _ := f.repo.HasRef(ctx, u.Tracking()); known || !f.online {
		return known, nil
	}
	found, err := f.headsOf(ctx, u.Remote)
	return found[u.Ref] != "", err
}
