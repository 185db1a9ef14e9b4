package trash

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/store"
)

// These names are in the trash's folder, beside the entries. The first two are empty marker files.
const (
	// sweepWanted, followed by a time as in an id, says that rebuildable folders can be deleted from then on.
	sweepWanted = ".sweep"
	// sweepStuck says that the last sweep failed to delete something, so the next one should wait.
	sweepStuck = ".stuck"
	// junkFolder holds what is being deleted and belongs to no entry any more.
	junkFolder = ".junk"
)

// Sweeper deletes the entries that have expired, and the rebuildable folders of those
// that are a day old. It leaves alone what is half removed or half restored.
type Sweeper struct {
	t       *Trash
	current Policy
}

// Sweeper takes the policy that is configured now.
func (t *Trash) Sweeper(current Policy) Sweeper { return Sweeper{t, current} }

// Want makes a sweep Due when the entry's rebuildable folders can be deleted, if it has any.
func (s Sweeper) Want(e Entry) error {
	if !slices.ContainsFunc(e.Work, func(i Item) bool { return s.current.Discard.matches(e.Files(), i) }) {
		return nil
	}
	at := e.discardsAt().Add(time.Second) // the name has whole seconds
	return os.WriteFile(filepath.Join(s.t.dir, sweepWanted+at.UTC().Format(idTime)), nil, 0o600)
}

// wantsSweep reports whether a name in the trash's folder is a marker whose time has come.
func wantsSweep(name string, now time.Time) bool {
	suffix, isMarker := strings.CutPrefix(name, sweepWanted)
	at, _ := timeOf(suffix) // a marker without a time is due at once
	return isMarker && !now.Before(at)
}

// Due reports whether Run would find something to do. Every command calls it, so it usually reads only the
// trash's folder and the oldest entry, which shows whether trash.keep has grown.
func (s Sweeper) Due(now time.Time) bool {
	const retry = time.Hour
	found, _ := os.ReadDir(s.t.dir)
	var ids []string
	var junk bool
	for _, f := range found {
		if wantsSweep(f.Name(), now) {
			return true
		}
		if _, ok := timeOf(f.Name()); ok {
			ids = append(ids, f.Name())
		}
		junk = junk || f.Name() == junkFolder
	}
	overdue := slices.ContainsFunc(ids, func(id string) bool { return s.overdue(id, now) })
	if !junk && !overdue && (len(ids) == 0 || !s.needsLongerKeep(ids[0])) {
		return false
	}
	stuck, err := os.Stat(filepath.Join(s.t.dir, sweepStuck))
	return (err != nil || now.Sub(stuck.ModTime()) > retry) && !store.Held(s.t.sweepLock())
}

// overdue reports whether the entry's time is up, as far as that can be read.
func (s Sweeper) overdue(id string, now time.Time) bool {
	// An id's time is cut to the second.
	if at, _ := timeOf(id); now.Sub(at) < s.current.Keep+time.Second {
		return false
	}
	e, found, _ := s.t.load(id)
	if !found {
		return paths.Exists(filepath.Join(s.t.dir, id))
	}
	return !now.Before(e.ExpiresAt(s.current))
}

func (s Sweeper) needsLongerKeep(id string) bool {
	e, found, _ := s.t.load(id)
	return found && e.needsLongerKeep(s.current)
}

func (t *Trash) sweepLock() string { return filepath.Join(t.repo.StateDir(), "sweep.lock") }

// Run returns the entries that it has deleted.
func (s Sweeper) Run(ctx context.Context, now time.Time) (deleted []Entry, err error) {
	t := s.t
	if !paths.Exists(t.dir) {
		return nil, nil
	}
	lock, err := store.Acquire(ctx, t.sweepLock())
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	// If this sweep is killed, the junk folder makes the next command start another.
	_ = os.Mkdir(filepath.Join(t.dir, junkFolder), 0o700)
	found, _ := os.ReadDir(t.dir) // t.ids reports a failure
	for _, f := range found {
		if wantsSweep(f.Name(), now) {
			_ = os.Remove(filepath.Join(t.dir, f.Name()))
		}
	}
	t.Tidy(ctx)
	ids, err := t.ids()
	stuck := false
	for _, id := range slices.DeleteFunc(ids, t.isEmpty) {
		err = errors.Join(err, t.whileLocked(ctx, id, func(c *LockedEntry) error {
			gone, err := s.sweep(ctx, c, now)
			if gone {
				deleted = append(deleted, c.Entry)
			}
			return err
		}))
		stuck = stuck || s.overdue(id, now) || s.needsLongerKeep(id)
	}
	if junkErr := t.emptyJunk(); stuck || junkErr != nil {
		return deleted, errors.Join(err, junkErr, os.WriteFile(filepath.Join(t.dir, sweepStuck), nil, 0o600))
	}
	return deleted, errors.Join(err, ignoreAbsent(os.Remove(filepath.Join(t.dir, sweepStuck))))
}

func (s Sweeper) sweep(ctx context.Context, c *LockedEntry, now time.Time) (deleted bool, err error) {
	switch {
	case c.State == Removing || c.State == Restoring:
		return false, nil
	case c.State == Deleting || !now.Before(c.ExpiresAt(s.current)):
		if unseen := s.unseenWork(ctx, c.Entry); len(unseen) > 0 {
			return false, s.renew(c, unseen, now)
		}
		err := c.Purge(ctx)
		return err == nil, err
	case c.needsLongerKeep(s.current):
		c.Policy = &Policy{Keep: s.current.Keep, Discard: c.policy(s.current).Discard}
		if err := c.save(); err != nil {
			return false, err
		}
	}
	if now.Before(c.discardsAt()) {
		return false, s.Want(c.Entry)
	}
	return false, s.discard(c)
}

// unseenWork is what has been saved in the entry since its work was last noted.
func (s Sweeper) unseenWork(ctx context.Context, e Entry) []Item {
	if e.State == Deleting {
		return nil
	}
	present, _ := s.t.lookAgain(ctx, e) // an entry that git cannot read must expire too
	return slices.DeleteFunc(Gained(e.Work, present), func(i Item) bool { return e.discardable(s.current, i) })
}

// renew restarts the entry's time in the trash, and records the unseen work that is the reason.
func (s Sweeper) renew(c *LockedEntry, unseen []Item, now time.Time) error {
	keep := c.ExpiresAt(s.current).Sub(c.RemovedAt)
	c.Policy = &Policy{Keep: now.Sub(c.RemovedAt) + keep, Discard: c.policy(s.current).Discard}
	c.Work = append(c.Work, unseen...)
	return c.save()
}

// discard deletes the entry's rebuildable folders. It records their names first, so that an undo knows to
// run setup.
func (s Sweeper) discard(c *LockedEntry) error {
	var names []string
	for _, item := range c.Work {
		if c.discardable(s.current, item) {
			names = append(names, item.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	c.Discarded = slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.Discarded, names))))
	if err := c.save(); err != nil {
		return err
	}
	for _, name := range names {
		if err := s.t.junk(filepath.Join(c.Files(), name)); err != nil {
			return err
		}
	}
	return nil
}

// junk renames a folder out of its entry, so that an undo neither waits for its deletion nor restores half
// of it.
func (t *Trash) junk(dir string) error {
	if info, err := os.Lstat(dir); err == nil && info.IsDir() && info.Mode()&0o700 != 0o700 {
		_ = os.Chmod(dir, 0o700) // if that is not allowed, the rename says so
	}
	to := filepath.Join(t.dir, junkFolder)
	if os.MkdirAll(to, 0o700) != nil { // the disk has no room even for a folder
		return Erase(dir)
	}
	defer t.step("junked")
	return ignoreAbsent(os.Rename(dir, filepath.Join(to, rand.Text())))
}

func (t *Trash) emptyJunk() error { return Erase(filepath.Join(t.dir, junkFolder)) }
