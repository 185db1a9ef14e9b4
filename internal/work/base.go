package work

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/landed"
)

const remoteRefs = "refs/remotes/"

// base is what a branch is compared with, and lands on. The zero value is none.
type base struct {
	// Ref is a full name, or empty when worktree.base names a bare commit.
	Ref    string
	Commit string
}

// name is the base as a user would type it.
func (b base) name() string {
	for _, prefix := range []string{git.Heads, remoteRefs, "refs/tags/"} {
		if short, ok := strings.CutPrefix(b.Ref, prefix); ok {
			return short
		}
	}
	return cmp.Or(b.Ref, b.Commit)
}

// baseCache lets any number of issues share one look at each base.
type baseCache struct {
	mu       sync.Mutex
	byName   map[string]base
	defaults []base
	// asked is whether defaults has been worked out.
	asked bool
}

// forgetBases makes the next look at a base ask git again. A Project that
// outlives a commit or a fetch calls it.
func (p *Project) forgetBases() {
	p.bases.mu.Lock()
	defer p.bases.mu.Unlock()
	p.bases.byName, p.bases.defaults, p.bases.asked = nil, nil, false
}

// baseOf is the issue's recorded base if that still exists, else worktree.base,
// else the default branch. It is safe for concurrent use.
func (p *Project) baseOf(ctx context.Context, issue *Issue) (base, error) {
	p.bases.mu.Lock()
	defer p.bases.mu.Unlock()
	for _, name := range []string{issue.record.Base, p.Config.Worktree.Base} {
		if name == "" || name == "HEAD" {
			continue
		}
		if b, err := p.resolveBase(ctx, name); err != nil || b.Commit != "" && b.Ref != git.Heads+issue.Branch {
			return b, err
		}
	}
	defaults, err := p.findDefaults(ctx)
	if len(defaults) == 0 {
		return base{}, err
	}
	return defaults[0], nil
}

// defaultBases is the default branch: the local one, then its remote-tracking
// ref, as far as they exist.
func (p *Project) defaultBases(ctx context.Context) ([]base, error) {
	p.bases.mu.Lock()
	defer p.bases.mu.Unlock()
	return p.findDefaults(ctx)
}

func (p *Project) findDefaults(ctx context.Context) ([]base, error) {
	if p.bases.asked {
		return p.bases.defaults, nil
	}
	cfg, err := p.Repo.Config(ctx)
	if err != nil {
		return nil, err
	}
	remote, names := "origin", []string{"main", "master", "trunk", cfg.Get("init.defaultbranch"), p.Repo.BranchAt(ctx, p.Repo.Root())}
	if remotes := cfg.Remotes(); len(remotes) > 0 {
		remote = remotes[0]
		head := p.Repo.Target(ctx, remoteRefs+remote+"/HEAD")
		names = slices.Insert(names, 0, strings.TrimPrefix(head, remoteRefs+remote+"/"))
	}
	var found []base
	for _, name := range names {
		if name == "" || len(found) > 0 {
			continue
		}
		refs := []string{git.Heads + name, remoteRefs + remote + "/" + name}
		if up := cfg.Upstream(name); up.Ref == git.Heads+name && up.Remote != remote {
			refs = append(refs, up.Tracking())
		}
		for _, ref := range refs {
			if b, err := p.resolveBase(ctx, ref); err != nil {
				return nil, err
			} else if b.Commit != "" {
				found = append(found, b)
			}
		}
	}
	p.bases.defaults, p.bases.asked = found, true
	return found, nil
}

// resolveBase gives the zero base for a name that stands for no commit.
func (p *Project) resolveBase(ctx context.Context, name string) (base, error) {
	if b, known := p.bases.byName[name]; known {
		return b, nil
	}
	b, exists := base{Ref: name}, true
	var err error
	if strings.HasPrefix(name, "refs/") {
		exists, err = p.Repo.HasRef(ctx, name)
	} else {
		b.Ref, _ = git.Text(ctx, p.Repo.Root(), "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", name)
	}
	if exists {
		b.Commit, err = p.Repo.Tip(ctx, name)
	}
	if err != nil {
		return base{}, err
	}
	if b.Commit == "" {
		b = base{}
	}
	if p.bases.byName == nil {
		p.bases.byName = map[string]base{}
	}
	p.bases.byName[name] = b
	return b, nil
}

// lineOfWork describes the issue's branch, whose HEAD is tip, to package landed.
func (i *Issue) lineOfWork(tip string) landed.Branch {
	return landed.Branch{Name: i.Branch, Tip: tip, Start: i.record.BaseCommit}
}
