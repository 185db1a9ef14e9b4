// Package source works out which commit a new worktree starts from, and what must
// be fetched for it.
package source

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
)

const (
	codeNoCommit        fault.Code = "no_commit"
	codeAmbiguousRemote fault.Code = "remote_ambiguous"
	codeFetchFailed     fault.Code = "fetch_failed"
)

// Request is a worktree that is wanted.
type Request struct {
	Dir, Branch string
	// Base is --base, and DefaultBase is worktree.base.
	Base, DefaultBase string
	// KeepBase leaves a branch that is here already with the base that it has.
	KeepBase bool
	// PullRequest is its number, or zero.
	PullRequest int
	// PullRemote is the remote that has it, if that is known.
	PullRemote string
	// NameIsMadeUp is set if iw has chosen Branch, so that a remote's branch of that name is other work.
	NameIsMadeUp bool
}

// Source is the code that a new worktree gets. Its commits are final once Fetch has run.
type Source struct {
	project.NewWorktree
	Fetch plan.Plan
}

// Finder finds sources. It asks remotes, and writes nothing. A command with
// several keys uses one, so that it waits for each remote only once.
type Finder struct {
	repo   *git.Repo
	caller *op.Caller
	online bool

	mu sync.Mutex
	// unreachable has the failure of each remote that did not answer.
	unreachable map[string]error
	// heads has the branches of each remote that did, by full name.
	heads map[string]map[string]string
	// fetched has the outcome for each branch that was fetched.
	fetched map[git.Upstream]error
}

// NewFinder contacts no remote if noFetch or IW_NO_FETCH is set.
func NewFinder(repo *git.Repo, caller *op.Caller, noFetch bool) *Finder {
	return &Finder{
		repo: repo, caller: caller, online: !noFetch && !run.Enabled("IW_NO_FETCH"),
		unreachable: map[string]error{}, heads: map[string]map[string]string{}, fetched: map[git.Upstream]error{},
	}
}

// search is one Find.
type search struct {
	*Finder
	Request
	config git.Config
	found  *Source
}

// Find prefers the local branch, then a remote's of that name, then a new one from the base.
func (f *Finder) Find(ctx context.Context, req Request) (*Source, error) {
	cfg, err := f.repo.Config(ctx)
	if err != nil {
		return nil, err
	}
	tip, err := f.repo.Tip(ctx, git.Heads+req.Branch)
	if err != nil {
		return nil, err
	}
	found := &Source{}
	found.Addition = git.Addition{Dir: req.Dir, Branch: req.Branch, Commit: tip, NewBranch: tip == ""}
	s := search{Finder: f, Request: req, config: cfg, found: found}
	switch {
	case req.PullRequest > 0:
		err = s.pullRequest(ctx)
	case found.NewBranch && req.NameIsMadeUp:
		err = s.fromBase(ctx)
	case found.NewBranch:
		err = s.newBranch(ctx)
	case req.KeepBase:
		s.warnIfBehindOwnRemote(ctx)
	default:
		s.warnIfBehindOwnRemote(ctx)
		err = s.adoptBase(ctx)
	}
	return found, err
}

// BranchStep is what becomes of the branch, as a line of a plan. There is none if Fetch says it.
func (s *Source) BranchStep() []string {
	switch {
	case len(s.Fetch.Lines()) > 0:
		return nil
	case !s.NewBranch:
		return []string{fmt.Sprintf("use the existing branch '%s'", s.Branch)}
	case s.Track != (git.Upstream{}):
		return []string{fmt.Sprintf("create branch '%s' at %.12s, and track %s", s.Branch, s.Commit, git.ShortName(s.Track.Tracking()))}
	}
	return []string{fmt.Sprintf("create branch '%s' at %.12s", s.Branch, s.Commit)}
}

func (s *Source) startAt(commit string) {
	s.Commit = commit
	if s.Track == (git.Upstream{}) {
		s.BaseCommit = commit
	}
}

func (s search) newBranch(ctx context.Context) error {
	track, err := s.remoteBranch(ctx)
	if err != nil {
		return err
	}
	if track != (git.Upstream{}) {
		s.found.Track = track
		s.warnIfUnfetched(track)
		if err := s.fromRemote(ctx, track, s.trackingStep(track)); err != nil {
			return err
		}
		return s.adoptBase(ctx)
	}
	return s.fromBase(ctx)
}

// adoptBase records --base as the base of a branch that exists, here or on a remote.
func (s search) adoptBase(ctx context.Context) error {
	if _, onlyChoosesRemote := s.remoteNamedByBase(); s.Base == "" || onlyChoosesRemote {
		return nil
	}
	base := s
	base.found = &Source{}
	if err := base.fromBase(ctx); err != nil {
		return err
	}
	if base.found.Base == git.Heads+s.Branch {
		return fault.New(project.CodeBadBase, "Branch '%s' cannot be its own base", s.Branch).WithHint("Drop --base, or name the branch that it is to land on")
	}
	s.found.Base = base.found.Base
	if len(base.found.Fetch) > 0 {
		s.found.Fetch.Add(base.found.Fetch[0].Do, "fetch %s, as the base of branch '%s'", git.ShortName(s.found.Base), s.Branch)
	}
	findFork := func(ctx context.Context) (err error) {
		s.found.BaseCommit, err = git.MergeBase(ctx, s.repo.Root(), s.found.Commit, base.found.Commit)
		if err == nil && s.found.BaseCommit == "" {
			return fault.New(project.CodeBadBase, "Branch '%s' has no history in common with the base '%s'", s.Branch, git.ShortName(s.Base)).
				WithHint("Check --base. In a shallow clone, run 'git fetch --unshallow' first")
		}
		return err
	}
	if len(s.found.Fetch) == 0 {
		return findFork(ctx)
	}
	s.found.Fetch.AddLines(findFork)
	return nil
}

// fromBase starts at --base, else at worktree.base, else at HEAD.
func (s search) fromBase(ctx context.Context) error {
	if base := cmp.Or(s.Base, s.DefaultBase); base != "" && base != "HEAD" {
		return s.fromNamedBase(ctx, base)
	}
	return s.fromHead(ctx)
}

func (s search) trackingStep(from git.Upstream) string {
	return fmt.Sprintf("fetch %s from %s as branch '%s', and track it", from.Ref, from.Remote, s.Branch)
}

func (s search) fromHead(ctx context.Context) error {
	here := s.repo.HereOrRoot()
	branch := s.repo.BranchAt(ctx, here)
	var commit string
	var err error
	if branch == "" {
		commit, err = git.Commit(ctx, here, "HEAD")
	} else {
		s.found.Base = git.Heads + branch
		commit, err = s.repo.Tip(ctx, s.found.Base)
	}
	if err != nil {
		return err
	}
	if commit == "" {
		return fault.New(codeNoCommit, "This repository has no commit yet, so there is nothing to branch from").
			WithHint("Make one first: git commit --allow-empty -m 'Initial commit'")
	}
	s.found.startAt(commit)
	s.warnIfBehind(ctx, branch, commit)
	return nil
}

func (s search) warnIfBehind(ctx context.Context, branch, commit string) {
	upstream := s.config.Upstream(branch)
	if upstream == (git.Upstream{}) {
		return
	}
	if behind := s.countBehind(ctx, commit, upstream.Tracking()); behind > 0 {
		name := git.ShortName(upstream.Tracking())
		s.caller.Warn("%s is %s behind %s; to start from there, use --base %s", branch, ui.Count(behind, "commit"), name, run.Quote(name))
	}
}

// warnIfBehindOwnRemote goes by what was last fetched, as git switch does.
func (s search) warnIfBehindOwnRemote(ctx context.Context) {
	pushed := s.config.PushedRef(s.Branch)
	if pushed == "" {
		return
	}
	if behind := s.countBehind(ctx, s.found.Commit, pushed); behind > 0 {
		name := git.ShortName(pushed)
		s.caller.Warn("Branch '%s' is %s behind %s. To catch up, run in its worktree: %s", s.Branch, ui.Count(behind, "commit"), name, run.Quote("git", "rebase", name))
	}
}

// countBehind counts the commits that a remote-tracking ref has and commit lacks.
func (s search) countBehind(ctx context.Context, commit, tracking string) int {
	theirs, _ := s.repo.Tip(ctx, tracking)
	if theirs == "" || theirs == commit {
		return 0
	}
	_, behind, _ := s.repo.History().Distance(ctx, commit, theirs)
	return behind
}

func (s search) fromNamedBase(ctx context.Context, base string) error {
	here := s.repo.HereOrRoot()
	rev := s.repo.Qualify(ctx, base)
	ref := git.FullName(ctx, here, rev)
	if from, ok := s.config.RemoteBranch(cmp.Or(ref, base)); ok {
		if s.remoteLacks(ctx, from) {
			return neverFetched(from, from.Remote+" has no such branch")
		}
		return s.fromRemoteBase(ctx, from)
	}
	commit, err := git.Commit(ctx, here, rev)
	if commit != "" || ctx.Err() != nil {
		s.found.Base = ref
		s.found.startAt(commit)
		return err
	}
	// A fresh clone has develop only as origin/develop.
	var remotes []string
	if git.ValidBranch(base) {
		remotes = s.remotesWith(ctx, base)
	}
	switch len(remotes) {
	case 0:
		return fault.New(project.CodeBadBase, "The base '%s' is not a branch, tag or commit of this repository", base).
			WithHint("Check --base or worktree.base; 'git branch --all' lists the branches")
	case 1:
		return s.fromRemoteBase(ctx, git.Upstream{Remote: remotes[0], Ref: git.Heads + base})
	}
	return onSeveralRemotes(base, remotes)
}

func (s search) fromRemoteBase(ctx context.Context, from git.Upstream) error {
	s.found.Base = from.Tracking()
	return s.fromRemote(ctx, from, fmt.Sprintf("fetch %s, and create branch '%s' from it", git.ShortName(from.Tracking()), s.Branch))
}
