package project

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/landed"
	"github.com/iterative-works/iw/internal/store"
)

// A pull request may be a stranger's code. Its commits stay untrusted in any branch and
// any worktree, until the user trusts them or they land on the default branch.

// distrustRecord is what the user has decided about pull requests' commits.
type distrustRecord struct {
	// Untrusted gives the pull request's key for the stamp of each of its commits.
	// Unlike an id, a stamp is also that of a rebased or cherry-picked copy.
	Untrusted map[string]string `json:"untrusted,omitempty"`
	// Trusted are the ids of commits that the user has trusted, with their history.
	Trusted []string `json:"trusted,omitempty"`
}

func (p *Project) distrustFile() store.File[distrustRecord] {
	return store.File[distrustRecord]{Path: filepath.Join(p.Repo.StateDir(), "distrust.json"), Version: 1}
}

// Stranger is a commit of a pull request that the user has not trusted. The zero value is none.
type Stranger struct {
	// Key is the pull request's.
	Key    string
	Commit string
}

// Untrusted reports whether nothing may run in the checkout, because it has a stranger's
// code or iw cannot tell. It runs no git for an issue of a repository without pull requests.
func (p *Project) Untrusted(ctx context.Context, c *Checkout) bool {
	found, err := p.StrangerAt(ctx, c)
	return c.Record.Untrusted || found != Stranger{} || err != nil
}

// StrangerAt is StrangerIn for the checkout's HEAD.
func (p *Project) StrangerAt(ctx context.Context, c *Checkout) (Stranger, error) {
	record, _, err := p.distrustFile().Read()
	knownToIw := c.Record.Key != ""
	noPullRequests := len(record.Untrusted) == 0 && !p.Repo.MayTrackPullRequests()
	if err != nil || c.Missing || (knownToIw && noPullRequests) {
		return Stranger{}, err
	}
	head, err := p.Repo.HeadCommit(ctx, c.Worktree)
	if head == "" {
		return Stranger{}, err
	}
	return p.StrangerIn(ctx, head)
}

// StrangerIn is the newest untrusted commit in the history of commit.
func (p *Project) StrangerIn(ctx context.Context, commit string) (Stranger, error) {
	record, _, err := p.distrustFile().Read()
	if err != nil {
		return Stranger{}, err
	}
	heads, err := p.pullRequestHeads(ctx)
	if err != nil || len(heads)+len(record.Untrusted) == 0 {
		return Stranger{}, err
	}
	mainlines, err := p.mainlines(ctx)
	if err != nil || slices.Contains(mainlines, commit) {
		return Stranger{}, err
	}
	vouched := slices.Concat(mainlines, record.Trusted)
	untrusted, err := p.stampsOf(ctx, heads, vouched)
	if err != nil {
		return Stranger{}, err
	}
	maps.Copy(untrusted, record.Untrusted)
	history, err := p.Repo.History().Authored(ctx, []string{commit}, vouched)
	if err != nil {
		return Stranger{}, err
	}
	for _, candidate := range history {
		pull, suspect := untrusted[candidate.Stamp]
		if suspect && !p.hasLanded(ctx, candidate.ID, mainlines) {
			return Stranger{Key: pull, Commit: candidate.ID}, nil
		}
		if suspect { // its ancestors have landed with it
			maps.DeleteFunc(untrusted, func(_, other string) bool { return other == pull })
		}
	}
	return Stranger{}, ctx.Err()
}

// Distrust records a pull request's commits, up to the given one.
func (p *Project) Distrust(ctx context.Context, s Stranger) error {
	mainlines, err := p.mainlines(ctx)
	if err != nil {
		return err
	}
	return p.distrustFile().Update(ctx, func(record *distrustRecord) error {
		stamps, err := p.stampsOf(ctx, map[string]string{s.Commit: s.Key}, slices.Concat(mainlines, record.Trusted))
		maps.Copy(stamps, record.Untrusted)
		record.Untrusted = stamps
		return err
	})
}

// Trust records that the user has agreed to run the code of commit, and of its history.
func (p *Project) Trust(ctx context.Context, commit string) error {
	mainlines, err := p.mainlines(ctx)
	if err != nil {
		return err
	}
	return p.distrustFile().Update(ctx, func(record *distrustRecord) error {
		history, err := p.Repo.History().Authored(ctx, []string{commit}, mainlines)
		for _, trusted := range history {
			delete(record.Untrusted, trusted.Stamp)
		}
		if !slices.Contains(record.Trusted, commit) {
			record.Trusted = append(record.Trusted, commit)
		}
		return err
	})
}

// pullRequestHeads maps commits to the key of the pull request that they belong to. It takes the HEAD of
// each untrusted worktree, and the tip of each branch that tracks a pull request. So it also covers
// commits that were pulled after iw start, or checked out by another tool.
func (p *Project) pullRequestHeads(ctx context.Context) (map[string]string, error) {
	cfg, err := p.Repo.Config(ctx)
	if err != nil {
		return nil, err
	}
	all := p.listed.get()
	if all == nil {
		if all, err = p.Checkouts(ctx); err != nil {
			return nil, err
		}
	}
	heads := map[string]string{}
	for _, c := range all {
		if c.Record.Untrusted && !c.Missing {
			head, err := p.Repo.HeadCommit(ctx, c.Worktree)
			if err != nil {
				return nil, err
			}
			heads[head] = c.Key
		}
	}
	for _, branch := range cfg.TrackingBranches() {
		number := key.PullNumber(cfg.Upstream(branch).Ref)
		trustedOnIt := func(c *Checkout) bool { return c.Branch == branch && c.Record.Key != "" && !c.Record.Untrusted }
		if number == 0 || slices.ContainsFunc(all, trustedOnIt) {
			continue
		}
		tip, err := p.Repo.Tip(ctx, git.Heads+branch)
		if err != nil {
			return nil, err
		}
		heads[tip] = cmp.Or(heads[tip], key.ForPull(number))
	}
	delete(heads, "")
	return heads, nil
}

// stampsOf maps the stamp of each of the pull requests' own commits to the pull request's key. It leaves
// out the history of the vouched commits, and of the project's other branches, on which a pull request may
// be based.
func (p *Project) stampsOf(ctx context.Context, heads map[string]string, vouched []string) (map[string]string, error) {
	stamps := map[string]string{}
	if len(heads) == 0 {
		return stamps, nil
	}
	commits := slices.Sorted(maps.Keys(heads))
	others, err := p.Repo.History().RefsWithout(ctx, commits, []string{git.Remotes + "origin", git.Remotes + "upstream"})
	if err != nil {
		return stamps, err
	}
	history, err := p.Repo.History().Authored(ctx, commits, slices.Concat(vouched, others))
	for _, commit := range history {
		stamps[commit.Stamp] = heads[commit.From]
	}
	return stamps, err
}

// mainlines are the commits on which work lands: those of the default branch and of
// worktree.base, here and on the project's remotes.
func (p *Project) mainlines(ctx context.Context) ([]string, error) {
	names, err := p.Bases().Lasting(ctx)
	if err != nil {
		return nil, err
	}
	cfg, err := p.Repo.Config(ctx)
	if err != nil {
		return nil, err
	}
	var refs []string
	for _, name := range slices.Compact(names) {
		if name == "" || key.PullNumber(cfg.Upstream(name).Ref) > 0 {
			continue
		}
		refs = append(refs, git.Heads+name, git.Remotes+"origin/"+name, git.Remotes+"upstream/"+name)
		if remote := cfg.RemoteCopy(name); remote.Remote != "" {
			refs = append(refs, remote.Tracking())
		}
	}
	if len(refs) == 0 {
		return nil, nil
	}
	tips, err := p.Repo.Tips(ctx, refs...)
	return slices.Compact(slices.Sorted(maps.Values(tips))), err
}

// hasLanded reports whether a mainline has the commit's work as a squash or a rebase.
func (p *Project) hasLanded(ctx context.Context, commit string, mainlines []string) bool {
	return slices.ContainsFunc(mainlines, func(mainline string) bool {
		status, err := landed.Of(ctx, p.Repo.Root(), landed.Branch{Tip: commit}, mainline)
		return err == nil && status == landed.Landed
	})
}
