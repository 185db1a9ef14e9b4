package trash

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
)

// settleLock finishes or rolls back the killed run that left w locked, if one did.
func (t *Trash) settleLock(ctx context.Context, w git.Worktree) error {
	id, ours := strings.CutPrefix(w.LockReason, lockReason)
	if _, valid := timeOf(id); !ours || !valid || id != filepath.Base(id) {
		return nil
	}
	return t.Settle(ctx, id)
}

// Resume continues a killed removal, and returns its entry locked. If the folder had not moved yet, the
// user may have worked in it since, so the removal is rolled back and the result is nil. It is also nil
// for an entry that is not being removed.
func (t *Trash) Resume(ctx context.Context, id string) (*LockedEntry, error) {
	c, err := t.Lock(ctx, id)
	if fault.Is(err, CodeNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if c.State == Removing {
		var forward bool
		forward, err = removal{c}.resume(ctx)
		if forward && err == nil {
			return c, nil
		}
	}
	c.Release()
	return nil, err
}

func (c removal) resume(ctx context.Context) (forward bool, err error) {
	c.filesIn().takeBack()
	if err := c.filesIn().resume(ctx); err != nil {
		return false, err
	}
	if !c.moveStarted() {
		return false, c.rollBack(ctx)
	}
	// Its programs may have run on until now, so its time in the trash starts now.
	c.RemovedAt = time.Now().UTC()
	if err := c.save(); err != nil {
		return false, err
	}
	return true, c.finish(ctx, Work{Items: c.Work}, roots{})
}

// moveStarted reports whether either of the worktree's folders has left its place.
// From then on a removal is finished, not rolled back.
func (c removal) moveStarted() bool {
	return paths.Exists(c.Files()) || c.filesIn().begun() || paths.Exists(c.filesIn().junk()) ||
		paths.Exists(c.adminDir()) || c.adminIn().begun()
}

// leftBehind is the worktree whose admin folder a killed removal has yet to move. An entry in any
// other state has none.
func (t *Trash) leftBehind(ctx context.Context, e Entry) (w git.Worktree, found bool) {
	if e.State != Removing {
		return w, false
	}
	return removal{&LockedEntry{Entry: e, t: t}}.registration(ctx)
}

// resumesBackwards reports whether resume would roll the removal back.
func (c removal) resumesBackwards() bool { return !c.moveStarted() || c.filesIn().canTakeBack() }

// rollBack undoes a removal that has moved nothing.
func (c removal) rollBack(ctx context.Context) error {
	admin := c.t.registered(c.Admin)
	if c.readOnly() && c.hasAdminLock(admin) && paths.Same(git.AdminOf(c.Dir), admin) {
		if err := os.Chmod(c.Dir, c.Mode); err != nil {
			return err
		}
	}
	if err := errors.Join(c.unlockAdmin(admin), c.dropOldRefs(ctx)); err != nil {
		return err
	}
	return c.forget()
}

// Settle finishes or rolls back whatever a killed run was doing to the entry.
func (t *Trash) Settle(ctx context.Context, id string) error {
	return t.whileLocked(ctx, id, func(c *LockedEntry) (err error) {
		var forward bool
		switch c.State {
		case Kept:
		case Deleting:
			return c.Purge(ctx)
		case Removing:
			forward, err = removal{c}.resume(ctx)
		case Restoring:
			forward, err = restoration{c}.resume(ctx)
		}
		if forward && err == nil {
			return c.Done()
		}
		return err
	})
}
