package work

import (
	"cmp"
	"context"
	"strings"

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
		src.Commit, err = p.Repo.Tip(ctx, git.Heads+branch)
		return src, err
	}
	src.NewBranch = true
	if src.Track, err = s.remoteBranch(ctx, branch); err != nil {
		return src, err
	} else if src.Track != (git.Upstream{}) {
		s.warnIfUnfetched(src.Track)
		src.Commit, err = s.fetched(ctx, src.Track)
		return src, err
	}
	if base := cmp.Or(opts.Base, p.Config.Worktree.Base); base != "" && base != "HEAD" {
		src.Base, src.Commit, err = s.namedBase(ctx, base)
	} else if src.Base, src.Commit, err = s.headBase(ctx); err == nil && src.Commit == "" {
		err = fault.New(codeNoCommit, "This repository has no commit yet, so there is nothing to branch from").
			WithHint("Make one first: git commit --allow-empty -m 'Initial commit'")
	}
	src.BaseCommit = src.Commit
	return src, err
}

// here is the folder whose HEAD the user means.
func (p *Project) here() string { return cmp.Or(p.Repo.Here, p.Repo.Root()) }

func (s sourcer) online() bool {
	return !s.opts.NoFetch && !run.Enabled("IW_NO_FETCH")
}

// headBase is the ref that HEAD is on, if any, and its commit. It says when that
// is behind its upstream.
func (s sourcer) headBase(ctx context.Context) (ref, commit string, err error) {
	branch := s.Repo.BranchAt(ctx, s.here())
	if branch == "" {
		commit, err = git.Commit(ctx, s.here(), "HEAD")
		return "", commit, err
	}
	ref = git.Heads + branch
	commit, err = s.Repo.Tip(ctx, ref)
	if up := s.git.Upstream(branch); up != (git.Upstream{}) {
		if theirs, _ := s.Repo.Tip(ctx, up.Tracking()); theirs == commit {
			return ref, commit, err
		}
		if behind, err := git.Text(ctx, s.here(), "rev-list", "--count", "HEAD..@{upstream}"); err == nil && behind != "0" {
			name := strings.TrimPrefix(up.Tracking(), "refs/remotes/")
			s.UI.Warn("%s is %s commit(s) behind %s; to start from there, use --base %s", branch, behind, name, run.Quote(name))
		}
	}
	return ref, commit, err
}

func (s sourcer) namedBase(ctx context.Context, base string) (ref, commit string, err error) {
	ref, _ = git.Text(ctx, s.here(), "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", base)
	if from, ok := s.onRemote(cmp.Or(ref, base)); ok {
		commit, err = s.fetched(ctx, from)
		return from.Tracking(), commit, err
	}
	if commit, err = git.Commit(ctx, s.here(), base); commit != "" || ctx.Err() != nil {
		return ref, commit, err
	}
	// A fresh clone has develop only as origin/develop.
	var holders []string
	if git.ValidBranch(base) {
		holders = s.remotesWith(ctx, base)
	}
	switch len(holders) {
	case 0:
		return "", "", fault.New(codeBadBase, "The base '%s' is not a branch, tag or commit of this repository", base).
			WithHint("Check --base or worktree.base; 'git branch --all' lists the branches")
	case 1:
		from := git.Upstream{Remote: holders[0], Ref: git.Heads + base}
		commit, err = s.fetched(ctx, from)
		return from.Tracking(), commit, err
	}
	return "", "", onSeveralRemotes(base, holders)
}
