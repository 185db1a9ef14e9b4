package undo

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/tcpports"
)

// checkoutFor is w under its old key or, if another worktree has that now, a new one.
func checkoutFor(ctx context.Context, p *project.Project, key string, w git.Worktree) (*project.Checkout, error) {
	all, err := p.Checkouts(ctx)
	if err != nil {
		return nil, err
	}
	// The others keep the keys that they would have without it.
	others := slices.DeleteFunc(all, func(other *project.Checkout) bool { return other.Admin == w.Admin })
	project.AssignKeys(p.Name(), others)
	return p.CheckoutOf(freeKey(key, others), w), nil
}

func freeKey(wanted string, others []*project.Checkout) string {
	taken := func(key string) bool {
		return slices.ContainsFunc(others, func(other *project.Checkout) bool { return other.Key == key })
	}
	if !taken(wanted) {
		return wanted
	}
	key := "restored-" + wanted
	for n := 2; taken(key); n++ {
		key = "restored" + strconv.Itoa(n) + "-" + wanted
	}
	return key
}

// readmit gives the restored worktree its key and its ports, and has setup run
// again if something that it made may be missing.
func (r *restoration) readmit(ctx context.Context, w git.Worktree) error {
	restored, err := checkoutFor(ctx, r.project, r.entry.Key, w)
	if err != nil {
		return err
	}
	// The later steps hold this pointer.
	c := r.launch.Checkout
	*c = *restored
	if c.Key != r.entry.Key {
		r.caller.Emit(Rekeyed{From: r.entry.Key, To: c.Key})
	}
	if err := c.Amend(func(*project.Record) {}); err != nil {
		return err
	}
	if r.launch.SetupAgain {
		if err := c.Hooks().ExpectSetup(ctx, true); err != nil {
			return err
		}
	}
	return r.reservePorts(ctx, c)
}

func (r *restoration) reservePorts(ctx context.Context, c *project.Checkout) error {
	former := r.entry.Ports
	names := slices.Sorted(maps.Keys(former))
	reserved, err := tcpports.Reserve(ctx, c.Admin, names, former)
	if err != nil {
		return err
	}
	for _, name := range names {
		if reserved[name] != former[name] {
			r.caller.Warn("Port %d is taken, so %s is now %d", former[name], tcpports.Variable(name), reserved[name])
		}
	}
	return nil
}
