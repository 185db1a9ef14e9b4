package driver

import (
	"context"

	"github.com/iterative-works/iw/internal/store"
)

// Locks gives out the lock of each key.
type Locks interface {
	LockKey(ctx context.Context, key string) (*store.Lock, error)
}

// heldLock is the lock of a running operation. It travels in that operation's context.
type heldLock struct {
	locks Locks
	key   string
	// lock is nil while the operation has let go of it.
	lock *store.Lock
}

type heldKey struct{}

// lockKey takes the key's lock, unless an enclosing operation on the same issue holds it already.
func lockKey(ctx context.Context, locks Locks, key string) (locked context.Context, release func(), err error) {
	outer, nested := ctx.Value(heldKey{}).(*heldLock)
	if key == "" || (nested && outer.key == key && outer.lock != nil) {
		return ctx, func() {}, nil
	}
	held := &heldLock{locks: locks, key: key}
	if held.lock, err = locks.LockKey(ctx, key); err != nil {
		return nil, nil, err
	}
	return context.WithValue(ctx, heldKey{}, held), held.release, nil
}

// Apart hides the held lock from an operation on a member that runs as a step of one on its lead. The two
// have the same key in different repositories, so the member must take its own lock. The lead's stays
// held.
func Apart(ctx context.Context) context.Context { return context.WithValue(ctx, heldKey{}, nil) }

func (h *heldLock) release() {
	if h.lock != nil {
		h.lock.Release()
		h.lock = nil
	}
}

// Lock is the running operation's lock, for a git that is to inherit it. It is nil in a dry run.
func Lock(ctx context.Context) *store.Lock {
	if held, running := ctx.Value(heldKey{}).(*heldLock); running {
		return held.lock
	}
	return nil
}

// Unlocked releases the lock while wait runs, because a person or a hook may take long, and a hook
// may run iw itself. Look at the issue afresh afterwards. If wait fails, the lock is not taken again, and
// the operation must end.
func Unlocked(ctx context.Context, wait func() error) (err error) {
	held, running := ctx.Value(heldKey{}).(*heldLock)
	if !running || held.lock == nil {
		return wait()
	}
	held.release()
	if err := wait(); err != nil {
		return err
	}
	held.lock, err = held.locks.LockKey(ctx, held.key)
	return err
}
