package project

import (
	"context"
	"sync"
)

// lastListing is the checkouts as they were. With it, a command that is given many keys
// reads each worktree a few times, and not once for every key.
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

// recall picks a checkout from the last listing, and reads it afresh. It gives nil if
// anything that its key or its folder rests on has changed.
func recall(ctx context.Context, p *Project, pick func([]*Checkout) *Checkout) *Checkout {
	p.listed.mu.Lock()
	all := p.listed.all
	p.listed.mu.Unlock()
	was := pick(all)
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
