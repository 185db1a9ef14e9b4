package work

import (
	"cmp"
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
	codeBadBase         fault.Code = "invalid_base"
	codeNoCommit        fault.Code = "no_commit"
	codeAmbiguousRemote fault.Code = "remote_ambiguous"
	codeFetchFailed     fault.Code = "fetch_failed"
)

const (
	// askDeadline is for asking a remote what it has.
	askDeadline = 4 * time.Second
	// refreshDeadline is for a fetch that iw can do without, and fetchDeadline
	// for one that it cannot.
	refreshDeadline = 10 * time.Second
	fetchDeadline   = 5 * time.Minute
)

// source is the code that a new worktree gets.
type source struct {
	git.Addition
	// Base and BaseCommit are as in record.
	Base       string `json:"base,omitempty"`
	BaseCommit string `json:"baseCommit,omitempty"`
	// Stranger is set for a pull request's code.
	Stranger bool `json:"stranger,omitempty"`
}

// sourcer works out a source. It may fetch, and changes nothing else.
type sourcer struct {
	*Project
	git  git.Config
	opts StartOptions
}

func (p *Project) findSource(ctx context.Context, dir, branch string, opts StartOptions) (source, error) {
	// The usual answer is HEAD, so ask for it while the configuration is read.
	var head string
	var headErr error
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() { head, headErr = git.Commit(ctx, p.here(), "HEAD") })
	cfg, err := p.Repo.Config(ctx)
	if err != nil {
		return source{}, err
	}
	s := sourcer{Project: p, git: cfg, opts: opts}
	src := source{Addition: git.Addition{Dir: dir, Branch: branch}}
	exists, err := p.Repo.HasRef(ctx, git.Heads+branch)
	switch {
	case err != nil:
		return src, err
	case opts.PR > 0:
		return s.pullRequest(ctx, src, exists)
	case exists:
		if opts.Base != "" {
			p.UI.Warn("--base is ignored: branch '%s' already exists", branch)
		}
		src.Stranger = isPullRef(cfg.Upstream(branch).Ref)
		src.Commit, err = git.Commit(ctx, p.here(), git.Heads+branch)
		return src, err
	}
	src.NewBranch = true
	if src.Track, err = s.remoteBranch(ctx, branch); err != nil {
		return src, err
	} else if src.Track != (git.Upstream{}) {
		src.Commit, err = s.fetched(ctx, src.Track)
		return src, err
	}
	if base := cmp.Or(opts.Base, p.Config.Worktree.Base); base != "" && base != "HEAD" {
		src.Base, src.Commit, err = s.namedBase(ctx, base)
	} else if wg.Wait(); headErr != nil {
		err = headErr
	} else if src.Commit = head; head == "" {
		err = fault.New(codeNoCommit, "This repository has no commit yet, so there is nothing to branch from").
			WithHint("Make one first: git commit --allow-empty -m 'Initial commit'")
	} else {
		src.Base = s.headBase(ctx)
	}
	src.BaseCommit = src.Commit
	return src, err
}

// here is the folder whose HEAD the user means.
func (p *Project) here() string { return cmp.Or(p.Repo.Here, p.Repo.Root()) }

func (s sourcer) online() bool {
	return !s.opts.NoFetch && !run.Enabled("IW_NO_FETCH")
}

// headBase is the ref that HEAD is on, if any. It says when that is behind its upstream.
func (s sourcer) headBase(ctx context.Context) string {
	branch := s.Repo.BranchAt(ctx, s.here())
	if branch == "" {
		return ""
	}
	if up := s.git.Upstream(branch); up != (git.Upstream{}) {
		if behind, err := git.Text(ctx, s.here(), "rev-list", "--count", "HEAD..@{upstream}"); err == nil && behind != "0" {
			name := strings.TrimPrefix(up.Tracking(), "refs/remotes/")
			s.UI.Warn("%s is %s commit(s) behind %s; to start from there, use --base %s", branch, behind, name, run.Quote(name))
		}
	}
	return git.Heads + branch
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

func (s sourcer) namedBase(ctx context.Context, base string) (ref, commit string, err error) {
	ref, _ = git.Text(ctx, s.here(), "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", base)
	if from, ok := s.onRemote(cmp.Or(ref, base)); ok {
		commit, err = s.fetched(ctx, from)
		return from.Tracking(), commit, err
	}
	if commit, err = git.Commit(ctx, s.here(), base); ctx.Err() == nil && commit == "" {
		err = fault.New(codeBadBase, "The base '%s' is not a branch, tag or commit of this repository", base).
			WithHint("Check --base or worktree.base; 'git branch --all' lists the branches")
	}
	return ref, commit, err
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
			s.UI.Say("Fetching %s...", name)
			failure = s.Repo.Fetch(ctx, deadline, from, from.Tracking())
		}
		if failure != nil && known && ctx.Err() == nil {
			s.UI.Warn("Could not fetch %s, so using it as last fetched (%s)", name, firstLine(failure))
		}
	}
	if failure != nil && !known {
		return "", fault.New(codeFetchFailed, "%s has never been fetched, and cannot be now (%s)", name, firstLine(failure)).
			WithHint("Check the name and the network, or start from something else with --base")
	}
	return git.Commit(ctx, s.here(), from.Tracking())
}

// remoteBranch finds the one remote that has branch. The remotes are asked,
// since a colleague's new branch has no tracking ref yet.
func (s sourcer) remoteBranch(ctx context.Context, branch string) (git.Upstream, error) {
	if named, ok := s.onRemote(s.opts.Base); ok && named.Ref == git.Heads+branch {
		return named, nil
	}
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
	if len(holders) == 0 {
		return git.Upstream{}, ctx.Err()
	}
	chosen := s.git.Get("checkout.defaultremote")
	if len(holders) == 1 {
		chosen = holders[0]
	} else if !slices.Contains(holders, chosen) && s.UI.Interactive() {
		chosen, _ = s.UI.Ask(ctx, fmt.Sprintf("Branch '%s' is on several remotes. Which one (%s)?", branch, strings.Join(holders, ", ")))
	}
	if !slices.Contains(holders, chosen) {
		return git.Upstream{}, fault.New(codeAmbiguousRemote, "Branch '%s' is on several remotes: %s", branch, strings.Join(holders, ", ")).
			WithHint("Choose one with --base, as in --base %s", run.Quote(holders[0]+"/"+branch))
	}
	if s.opts.Base != "" {
		s.UI.Warn("--base is ignored: branch '%s' already exists on %s", branch, chosen)
	}
	return git.Upstream{Remote: chosen, Ref: git.Heads + branch}, nil
}

func (s sourcer) remoteHas(ctx context.Context, u git.Upstream) bool {
	known, _ := s.Repo.HasRef(ctx, u.Tracking())
	if known || !s.online() {
		return known
	}
	found, err := s.Repo.RemoteRefs(ctx, askDeadline, u.Remote, u.Ref)
	if err != nil && ctx.Err() == nil {
		s.UI.Warn("Could not ask %s whether it has this branch, so going on as if not (%s)", u.Remote, firstLine(err))
	}
	return found[u.Ref] != ""
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}
