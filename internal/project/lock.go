package project

import (
	"context"
	"path/filepath"

	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/store"
)

// LockKey keeps other iw processes away from one checkout. ARCHITECTURE.md has the
// order of the locks. Look the checkout up again once you hold it.
func (p *Project) LockKey(ctx context.Context, key string) (*store.Lock, error) {
	return store.Acquire(ctx, p.KeyLockPath(key))
}

// KeyLockPath is the file of that lock.
func (p *Project) KeyLockPath(key string) string {
	return filepath.Join(p.Repo.StateDir(), "locks", key+".lock")
}

// Reread is the checkout as it is now, for an operation that has just got the key's lock.
func (p *Project) Reread(ctx context.Context, c *Checkout) (*Checkout, error) {
	now, err := p.Find(ctx, c.ExactName())
	if err != nil {
		return nil, err
	}
	return now, now.RecordErr
}

// PlanRepair tells git if the worktree was moved behind its back.
func (p *Project) PlanRepair(c *Checkout) plan.Plan {
	var steps plan.Plan
	if c.MovedFrom != "" {
		repair := func(ctx context.Context) error { return p.Repo.Repair(ctx, c.Worktree) }
		steps.Add(repair, "tell git that the worktree has moved to %s", c.Dir)
	}
	return steps
}
