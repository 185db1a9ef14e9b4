package project

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/landed"
	"github.com/iterative-works/iw/internal/memo"
)

// Base is what a branch is compared with, and lands on. The zero value is none.
type Base struct {
	// Ref is a full name, or empty when worktree.base names a bare commit.
	Ref    string
	Commit string
}

// Name is the base as a user would type it.
func (b Base) Name() string { return cmp.Or(git.ShortName(b.Ref), b.Commit) }

// Bases resolves each base once, and shares the answer among any number of checkouts. It therefore does
// not see a later commit or fetch. It is safe for concurrent use.
type Bases struct {
	// Offline keeps a partial clone from fetching. Set it before the first question.
	Offline bool

	project *Project
	repo    *git.Repo
	// configured is worktree.base.
	configured string
	// hosted is what the forge last said.
	hosted func() cache.Cache

	mu            sync.Mutex
	byName        map[string]Base
	defaults      []Base
	defaultsKnown bool
	all           []*Checkout

	renames       memo.Table[[2]string, string]
	ancestry      memo.Table[[2]string, bool]
	effective     memo.Table[[2]string, EffectiveBase]
	forks         memo.Table[[3]string, string]
	goneUpstreams memo.Table[string, git.Upstream]
	statuses      memo.Table[landingQuestion, landed.Status]
}

// Bases starts with an empty cache, so it sees the refs as they are now.
func (p *Project) Bases() *Bases {
	hosted := sync.OnceValue(func() cache.Cache { return cache.Read(p.Repo) })
	return &Bases{project: p, repo: p.Repo, configured: p.Config.Worktree.Base, hosted: hosted, byName: map[string]Base{}}
}

// Of is the checkout's recorded base if that still exists, else worktree.base,
// else the default branch.
func (b *Bases) Of(ctx context.Context, c *Checkout) (Base, error) {
	recorded, err := b.Recorded(ctx, c)
	if err != nil {
		return Base{}, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, name := range []string{recorded, b.configured} {
		if name == "" || name == "HEAD" {
			continue
		}
		base, err := b.resolve(ctx, name)
		if err != nil || (base.Commit != "" && base.Ref != git.Heads+c.Branch) {
			return base, err
		}
	}
	defaults, err := b.findDefaults(ctx)
	if len(defaults) == 0 {
		return Base{}, err
	}
	return defaults[0], nil
}

// Defaults is the default branch: the local one, then its remote-tracking refs,
// as far as they exist.
func (b *Bases) Defaults(ctx context.Context) ([]Base, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.findDefaults(ctx)
}

// Lasting names the branches that are never finished, however often they are
// merged: the default branch, and that of worktree.base.
func (b *Bases) Lasting(ctx context.Context) ([]string, error) {
	configured, err := b.Of(ctx, &Checkout{})
	if err != nil {
		return nil, err
	}
	defaults, err := b.Defaults(ctx)
	if err != nil {
		return nil, err
	}
	cfg, err := b.repo.Config(ctx)
	var names []string
	for _, base := range append([]Base{configured}, defaults...) {
		names = append(names, cfg.LocalBranch(base.Ref))
	}
	return names, err
}

func (b *Bases) findDefaults(ctx context.Context) ([]Base, error) {
	if b.defaultsKnown {
		return b.defaults, nil
	}
	cfg, err := b.repo.Config(ctx)
	if err != nil {
		return nil, err
	}
	remote := "origin"
	names := []string{"main", "master", "trunk", cfg.Get("init.defaultbranch"), b.repo.BranchAt(ctx, b.repo.Root())}
	if remotes := cfg.Remotes(); len(remotes) > 0 {
		remote = remotes[0]
		head := b.repo.Target(ctx, git.Remotes+remote+"/HEAD")
		names = slices.Insert(names, 0, strings.TrimPrefix(head, git.Remotes+remote+"/"))
	}
	for _, name := range names {
		if name == "" || len(b.defaults) > 0 {
			continue
		}
		if b.defaults, err = b.copiesOf(ctx, name, remote, cfg.Upstream(name)); err != nil {
			return nil, err
		}
	}
	b.defaultsKnown = true
	return b.defaults, nil
}

// copiesOf gives the local branch, its copy on the remote and its upstream, leaving out those that do not exist.
func (b *Bases) copiesOf(ctx context.Context, branch, remote string, upstream git.Upstream) ([]Base, error) {
	refs := []string{git.Heads + branch, git.Remotes + remote + "/" + branch}
	if upstream.Ref == git.Heads+branch && upstream.Remote != remote {
		refs = append(refs, upstream.Tracking())
	}
	var found []Base
	for _, ref := range refs {
		base, err := b.resolve(ctx, ref)
		if err != nil {
			return nil, err
		}
		if base.Commit != "" {
			found = append(found, base)
		}
	}
	return found, nil
}

// resolve gives the zero Base for a name that stands for no commit.
func (b *Bases) resolve(ctx context.Context, name string) (Base, error) {
	if base, known := b.byName[name]; known {
		return base, nil
	}
	rev := b.repo.Qualify(ctx, name)
	commit, err := b.repo.Tip(ctx, rev)
	if err != nil {
		return Base{}, err
	}
	var base Base
	switch {
	case commit == "":
	case strings.HasPrefix(name, "refs/"):
		base = Base{Ref: name, Commit: commit}
	default:
		base = Base{Ref: git.FullName(ctx, b.repo.Root(), rev), Commit: commit}
	}
	b.byName[name] = base
	return base, nil
}
