package trash

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/store"
)

// Policy says what a Sweep deletes.
type Policy struct {
	Keep    time.Duration
	Discard Rebuildable
}

// Names in the trash's folder, beside the entries. The first two are empty marker files.
const (
	// sweepWanted says that an entry has rebuildable folders.
	sweepWanted = ".sweep"
	// sweepStuck says that a sweep left something that had expired.
	sweepStuck = ".stuck"
	// junkFolder holds what is being deleted and belongs to no entry any more.
	junkFolder = ".junk"
)

// WantSweep makes a sweep SweepDue if the entry has rebuildable folders.
func (t *Trash) WantSweep(e Entry, discard Rebuildable) error {
	if !slices.ContainsFunc(e.Work, func(i Item) bool { return discard.matches(e.Files(), i) }) {
		return nil
	}
	return os.WriteFile(filepath.Join(t.dir, sweepWanted), nil, 0o600)
}

// SweepDue reports whether a Sweep would find something to do. It reads one folder,
// and asks for the time to keep entries only if there are any.
func (t *Trash) SweepDue(now time.Time, keep func() time.Duration) bool {
	const retry = time.Hour
	found, _ := os.ReadDir(t.dir)
	var oldest time.Time
	var junk bool
	for _, f := range found {
		if f.Name() == sweepWanted {
			return true
		}
		if at, ok := timeOf(f.Name()); ok && oldest.IsZero() {
			oldest = at
		}
		junk = junk || f.Name() == junkFolder
	}
	// An id's time is cut to the second.
	if !junk && (oldest.IsZero() || now.Sub(oldest) < keep()+time.Second) {
		return false
	}
	stuck, err := os.Stat(filepath.Join(t.dir, sweepStuck))
	return (err != nil || now.Sub(stuck.ModTime()) > retry) && !store.Held(t.sweepLock())
}

func (t *Trash) sweepLock() string { return filepath.Join(t.repo.StateDir(), "sweep.lock") }

// Sweep deletes the entries that have expired, and the rebuildable folders of
// the rest. It leaves alone what is half removed or half restored.
func (t *Trash) Sweep(ctx context.Context, now time.Time, p Policy) error {
	if !paths.Exists(t.dir) {
		return nil
	}
	lock, err := store.Acquire(ctx, t.sweepLock())
	if err != nil {
		return err
	}
	defer lock.Release()
	// The folder for junk keeps a sweep due if this one is killed.
	_ = os.Mkdir(filepath.Join(t.dir, junkFolder), 0o700)
	_ = os.Remove(filepath.Join(t.dir, sweepWanted))
	ids, err := t.ids()
	stuck := false
	for _, id := range ids {
		err = errors.Join(err, t.sweepEntry(ctx, id, now, p))
		at, _ := timeOf(id)
		stuck = stuck || now.Sub(at) >= p.Keep+time.Second && paths.Exists(filepath.Join(t.dir, id))
	}
	if junkErr := t.emptyJunk(); stuck || junkErr != nil {
		return errors.Join(err, junkErr, os.WriteFile(filepath.Join(t.dir, sweepStuck), nil, 0o600))
	}
	return errors.Join(err, ignoreAbsent(os.Remove(filepath.Join(t.dir, sweepStuck))))
}

func (t *Trash) sweepEntry(ctx context.Context, id string, now time.Time, p Policy) error {
	if t.isEmpty(id) {
		t.Tidy(ctx)
		return nil
	}
	return t.whileClaimed(ctx, id, func(c *Claim) error {
		switch {
		case c.State == Removing || c.State == Restoring:
			return nil
		case c.State == Deleting || now.Sub(c.RemovedAt) >= p.Keep:
			return c.Purge(ctx)
		}
		return c.discard(p.Discard)
	})
}

// discard takes the rebuildable folders out of the entry, and notes each one first.
func (c *Claim) discard(rebuildable Rebuildable) error {
	for _, item := range c.Work {
		if !rebuildable.covers(c.Files(), item) {
			continue
		}
		if !slices.Contains(c.Discarded, item.Name) {
			c.Discarded = append(c.Discarded, item.Name)
			if err := c.save(); err != nil {
				return err
			}
		}
		if err := c.t.junk(filepath.Join(c.Files(), item.Name)); err != nil {
			return err
		}
	}
	return nil
}

// junk takes a folder out of its entry in one step, so that undo neither waits
// for its deletion nor brings back half of it.
func (t *Trash) junk(dir string) error {
	to := filepath.Join(t.dir, junkFolder)
	if os.MkdirAll(to, 0o700) != nil {
		to = "" // no room even for that
	}
	if info, err := os.Lstat(dir); err == nil && info.IsDir() {
		_ = os.Chmod(dir, 0o700) // if that is not allowed, the rename says so
	}
	if to == "" {
		return erase(dir)
	}
	defer t.step("junked")
	return ignoreAbsent(os.Rename(dir, filepath.Join(to, rand.Text())))
}

func (t *Trash) emptyJunk() error { return erase(filepath.Join(t.dir, junkFolder)) }
