package project

import (
	"context"
	"sync"
)

// lastListing caches the latest list of checkouts. Without it, a command that is given many keys would
// read every worktree again for each key.
type lastListing struct {
	mu  sync.Mutex
	all []*Checkout
}

// keep takes copies, since callers change their checkouts.
func (l *lastListing) keep(all []*Checkout) {
	copies := make([]*Checkout, len(all))
	for n, c := range all {
		copies[n] = new(*c)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.all = copies
}

func (l *lastListing) get() []*Checkout {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.all
}

// CheckoutsAbout is a cheaper Checkouts, for a command with many keys. It reads afresh only the worktrees
// that are new, or for which matters is true. The others come from the last listing, if they are still
// registered.
func CheckoutsAbout(ctx context.Context, p *Project, matters func(*Checkout) bool) ([]*Checkout, error) {
	last := map[string]*Checkout{}
	for _, c := range p.listed.get() {
		// One without a key of its own may be in the middle of its start.
		if c.Record.Key != "" && !matters(c) {
			last[c.Admin] = c
		}
	}
	var known []*Checkout
	worktrees, err := p.Repo.WorktreesBut(ctx, func(admin string) bool {
		c, listed := last[admin]
		if listed {
			known = append(known, new(*c))
		}
		return listed
	})
	if err != nil {
		return nil, err
	}
	return checkoutsOf(ctx, p, worktrees, known), nil
}

// recall picks a checkout from the last listing, and reads it afresh. It gives nil if
// anything that its key or its folder rests on has changed.
func recall(ctx context.Context, p *Project, pick func([]*Checkout) *Checkout) *Checkout {
	was := pick(p.listed.get())
	if was == nil {
		return nil
	}
	w, ok := p.Repo.WorktreeAt(ctx, was.Admin)
	if !ok || w != was.Worktree {
		return nil
	}
	c := p.CheckoutOf(was.Key, w)
	if c.Record.Key != was.Record.Key {
		return nil
	}
	c.IsMain = was.IsMain
	c.lookalike = was.lookalike
	return c
}
