package spare

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/store"
)

// Only the process that holds the turn lock makes and deletes spares. A background refill may be slow on purpose,
// so it gives the turn up when a command that the user waits for takes the urgent lock.

func (p Pool) turnLock() string   { return filepath.Join(p.adminsDir(), "turn.lock") }
func (p Pool) urgentLock() string { return filepath.Join(p.adminsDir(), "urgent.lock") }
func (p Pool) request() string    { return filepath.Join(p.adminsDir(), "refill") }

// RequestRefill asks for one more call of refill, by the Serve that is running or else by the next one.
func (p Pool) RequestRefill() error { return store.WriteAtomic(p.request(), nil, 0o600) }

// RefillRequested reports whether a request waits.
func (p Pool) RefillRequested() bool { return paths.Exists(p.request()) }

// Serve calls refill until no request is left. It returns at once if another process
// has the turn, and cancels refill when one calls Preempt.
func (p Pool) Serve(ctx context.Context, refill func(context.Context)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go p.watchUrgent(ctx, cancel)
	// Looking again after the release catches a request whose own Serve found the turn taken.
	for ctx.Err() == nil && p.RefillRequested() {
		turn, err := store.TryLock(p.turnLock())
		if turn == nil {
			return err
		}
		if err := os.Remove(p.request()); err != nil {
			turn.Release()
			return err
		}
		refill(ctx)
		turn.Release()
	}
	return nil
}

func (p Pool) watchUrgent(ctx context.Context, giveWay func()) {
	for !store.Held(p.urgentLock()) {
		if run.Pause(ctx, 100*time.Millisecond) != nil {
			return
		}
	}
	giveWay()
}

// Preempt takes the turn, and drops the requests made so far. The caller calls release.
func (p Pool) Preempt(ctx context.Context) (release func(), err error) {
	urgent, err := store.Acquire(ctx, p.urgentLock())
	if err != nil {
		return nil, err
	}
	turn, err := store.Acquire(ctx, p.turnLock())
	if err != nil {
		urgent.Release()
		return nil, err
	}
	_ = os.Remove(p.request()) // there may be none
	return func() {
		urgent.Release()
		turn.Release()
	}, nil
}

// Notes are what iw has to tell the user about the pool, or has told.
type Notes struct {
	// Suggested is set once a start has mentioned worktree.spares.
	Suggested bool `json:"suggested,omitempty"`
	// Failure is why the last refill failed.
	Failure string `json:"failure,omitempty"`
}

// Notes is the file that stores the pool's Notes.
func (p Pool) Notes() store.File[Notes] {
	return store.File[Notes]{Path: filepath.Join(p.adminsDir(), "notes.json"), Version: 1}
}
