package project

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/key"
)

// Checkouts lists the linked worktrees, whoever made them. It runs no subprocess.
func (p *Project) Checkouts(ctx context.Context) ([]*Checkout, error) {
	worktrees, err := p.Repo.Worktrees(ctx)
	if err != nil {
		return nil, err
	}
	all := make([]*Checkout, len(worktrees))
	for n, w := range worktrees {
		c := &Checkout{Worktree: w, IsMain: w.Dir == p.Repo.Main}
		c.Record, _, c.RecordErr = recordFile(w).Read()
		if w.Missing {
			if dir := p.Repo.Relocated(w); dir != "" {
				c.MovedFrom = w.Dir
				c.Dir = dir
				c.Missing = false
			}
		}
		all[n] = c
	}
	AssignKeys(p.Name(), all)
	for _, c := range all {
		c.Ref = p.Ref(c.Key, c.Dir)
	}
	return all, nil
}

// Find looks a checkout up by key, in any form that a key may take, or by the
// exact name of its branch or folder. The empty name is the current worktree.
func (p *Project) Find(ctx context.Context, name string) (*Checkout, error) {
	all, err := p.Checkouts(ctx)
	if err != nil {
		return nil, err
	}
	first := func(match func(*Checkout) bool) *Checkout {
		if n := slices.IndexFunc(all, match); n >= 0 {
			return all[n]
		}
		return nil
	}
	if name == "" {
		if here := first(func(c *Checkout) bool { return c.Dir == p.Repo.Here && !c.Missing }); here != nil {
			return here, nil
		}
		return nil, fault.New(CodeMissingKey, "Missing issue ID: this folder is not an issue's worktree").
			WithHint("Give a key; 'iw list' shows them")
	}
	parsed, malformed := p.ParseKey(name)
	named := func(c *Checkout) bool { return c.Branch == name || filepath.Base(c.Dir) == name || c.Dir == name }
	found := cmp.Or(
		first(func(c *Checkout) bool { return c.Key == name }),
		first(named),
		first(func(c *Checkout) bool { return c.Key == parsed }),
	)
	if found != nil {
		return found, nil
	}
	if main := p.mainCheckout(ctx); main != nil && (named(main) || main.Key == parsed) {
		return main, nil
	}
	if malformed != nil {
		return nil, fault.New(fault.From(malformed).Code, "%w, and no worktree has that branch or folder", malformed).
			WithHint("'iw list' shows the worktrees")
	}
	return nil, p.NotFound(parsed)
}

// FindPresent is Find for a caller that needs the worktree's folder.
func (p *Project) FindPresent(ctx context.Context, name string) (*Checkout, error) {
	c, err := p.Find(ctx, name)
	if err == nil && c.Missing {
		return nil, p.NotFound(c.Key)
	}
	return c, err
}

// NotFound is the error for a key that has no worktree.
func (p *Project) NotFound(key string) error {
	return fault.New(CodeNotFound, "Worktree not found: %s", filepath.Base(p.DirFor(key))).
		WithHint("Use 'iw start %s' to create a new worktree", key)
}

// mainCheckout is nil in a bare layout without one. Its workspace has the project's own name.
func (p *Project) mainCheckout(ctx context.Context) *Checkout {
	w, ok := p.Repo.MainWorktree(ctx)
	if !ok {
		return nil
	}
	c := &Checkout{Key: key.ForBranch(cmp.Or(w.Branch, p.Name())), Worktree: w, IsMain: true}
	c.Ref = p.Ref(c.Key, w.Dir)
	c.Ref = p.refIn(p.Backend, c)
	c.Record, _, c.RecordErr = recordFile(w).Read()
	return c
}

// HolderOf is the worktree, the main one or one of linked, that has branch checked out.
func (p *Project) HolderOf(ctx context.Context, linked []*Checkout, branch string) (git.Worktree, bool) {
	for _, c := range linked {
		if c.Branch == branch {
			return c.Worktree, true
		}
	}
	main, ok := p.Repo.MainWorktree(ctx)
	return main, ok && main.Branch == branch
}
