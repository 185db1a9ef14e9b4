package work

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/run"
)

const (
	// askDeadline is for asking a remote what it has.
	askDeadline = 4 * time.Second
	// refreshDeadline is for a fetch that iw can do without, and fetchDeadline
	// for one that it cannot.
	refreshDeadline = 10 * time.Second
	fetchDeadline   = 5 * time.Minute
)

// remoteMemory spares a command with several keys from waiting for the same
// remote once for each.
type remoteMemory struct {
	mu sync.Mutex
	// silent has the failure of each remote that did not answer, and fetches the
	// outcome for each branch that was fetched.
	silent  map[string]error
	fetches map[git.Upstream]error
}

func (s sourcer) fetchOnce(ctx context.Context, from git.Upstream, name string, deadline time.Duration) error {
	err, done := s.remotes.fetches[from]
	if !done {
		s.UI.Say("Fetching %s...", name)
		err = s.Repo.Fetch(ctx, deadline, from, from.Tracking())
		s.remotes.fetches[from] = err
	}
	return err
}

// ask may be called for several remotes at once.
func (s sourcer) ask(ctx context.Context, u git.Upstream) (has bool, err error) {
	s.remotes.mu.Lock()
	err = s.remotes.silent[u.Remote]
	s.remotes.mu.Unlock()
	if err != nil {
		return false, err
	}
	found, err := s.Repo.RemoteRefs(ctx, askDeadline, u.Remote, u.Ref)
	s.remotes.mu.Lock()
	defer s.remotes.mu.Unlock()
	s.remotes.silent[u.Remote] = err
	return found[u.Ref] != "", err
}

// onRemote reads origin/main, or its full name, as a branch of a remote.
func (s sourcer) onRemote(name string) (git.Upstream, bool) {
	var longest git.Upstream
	for _, remote := range s.git.Remotes() {
		branch, ok := strings.CutPrefix(strings.TrimPrefix(name, "refs/remotes/"), remote+"/")
		if ok && git.ValidBranch(branch) && len(remote) > len(longest.Remote) {
			longest = git.Upstream{Remote: remote, Ref: git.Heads + branch}
		}
	}
	return longest, longest.Remote != ""
}

// fetched is a remote's branch, brought up to date if the remote answers.
func (s sourcer) fetched(ctx context.Context, from git.Upstream) (string, error) {
	name := strings.TrimPrefix(from.Tracking(), "refs/remotes/")
	known, err := s.Repo.HasRef(ctx, from.Tracking())
	if err != nil {
		return "", err
	}
	failure := errors.New("fetching is turned off")
	if s.online() {
		if s.opts.DryRun && !known {
			return name, nil
		}
		deadline := fetchDeadline
		if known {
			deadline = refreshDeadline
		}
		if failure = nil; !s.opts.DryRun {
			failure = s.fetchOnce(ctx, from, name, deadline)
		}
		if failure != nil && known && ctx.Err() == nil {
			s.UI.Warn("Could not fetch %s, so using it as last fetched (%s)", name, firstLine(failure))
		}
	}
	if failure != nil && !known {
		return "", fault.New(codeFetchFailed, "%s has never been fetched, and cannot be now (%s)", name, firstLine(failure)).
			WithHint("Check the name and the network, or start from something else with --base")
	}
	return s.Repo.Tip(ctx, from.Tracking())
}

// remoteBranch finds the one remote that has branch. The remotes are asked,
// since a colleague's new branch has no tracking ref yet.
func (s sourcer) remoteBranch(ctx context.Context, branch string) (git.Upstream, error) {
	if named, ok := s.onRemote(s.opts.Base); ok && named.Ref == git.Heads+branch {
		return named, nil
	}
	holders := s.remotesWith(ctx, branch)
	if len(holders) == 0 {
		// As a new branch, origin/fix would have none of the code that its name promises.
		if meant, ok := s.onRemote(branch); ok && s.remoteHas(ctx, meant) {
			return git.Upstream{}, fault.New(codeBadBranch, "'%s' names a branch of the remote %s, not a local one", branch, meant.Remote).
				WithHint("To check it out, use --branch %s", run.Quote(strings.TrimPrefix(meant.Ref, git.Heads)))
		}
		return git.Upstream{}, ctx.Err()
	}
	chosen := s.git.Get("checkout.defaultremote")
	if len(holders) == 1 {
		chosen = holders[0]
	} else if !slices.Contains(holders, chosen) && s.UI.Interactive() {
		chosen, _ = s.UI.Ask(ctx, fmt.Sprintf("Branch '%s' is on several remotes. Which one (%s)?", branch, strings.Join(holders, ", ")))
	}
	if !slices.Contains(holders, chosen) {
		return git.Upstream{}, onSeveralRemotes(branch, holders)
	}
	if s.opts.Base != "" {
		s.UI.Warn("--base is ignored: branch '%s' already exists on %s", branch, chosen)
	}
	return git.Upstream{Remote: chosen, Ref: git.Heads + branch}, nil
}

func onSeveralRemotes(branch string, holders []string) error {
	return fault.New(codeAmbiguousRemote, "Branch '%s' is on several remotes: %s", branch, strings.Join(holders, ", ")).
		WithHint("Choose one with --base, as in --base %s", run.Quote(holders[0]+"/"+branch))
}

// warnIfUnfetched says when git will not honour the tracking of u, because the
// clone's refspecs leave that branch out, as in a shallow or a bare one.
func (s sourcer) warnIfUnfetched(u git.Upstream) {
	covers := func(spec string) bool {
		from, _, _ := strings.Cut(strings.TrimPrefix(spec, "+"), ":")
		before, after, glob := strings.Cut(from, "*")
		return from == u.Ref || glob && strings.HasPrefix(u.Ref, before) && strings.HasSuffix(u.Ref, after)
	}
	if branch := strings.TrimPrefix(u.Ref, git.Heads); !slices.ContainsFunc(s.git["remote."+u.Remote+".fetch"], covers) {
		s.UI.Warn("This clone does not fetch '%s' from %s, so git status will show no upstream. To change that: %s",
			branch, u.Remote, run.Quote("git", "remote", "set-branches", "--add", u.Remote, branch))
	}
}

// remotesWith lists the remotes that have branch, asking them all at once.
func (s sourcer) remotesWith(ctx context.Context, branch string) []string {
	remotes := s.git.Remotes()
	has := make([]bool, len(remotes))
	var wg sync.WaitGroup
	for n, remote := range remotes {
		wg.Go(func() { has[n] = s.remoteHas(ctx, git.Upstream{Remote: remote, Ref: git.Heads + branch}) })
	}
	wg.Wait()
	var holders []string
	for n, remote := range remotes {
		if has[n] {
			holders = append(holders, remote)
		}
	}
	return holders
}

func (s sourcer) remoteHas(ctx context.Context, u git.Upstream) bool {
	known, _ := s.Repo.HasRef(ctx, u.Tracking())
	if known || !s.online() {
		return known
	}
	has, err := s.ask(ctx, u)
	if err != nil && ctx.Err() == nil {
		s.UI.Warn("Could not ask %s whether it has this branch, so going on as if not (%s)", u.Remote, firstLine(err))
	}
	return has
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}
