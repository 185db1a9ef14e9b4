package trash

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/store"
)

// LockedEntry is an entry whose lock this process holds. After Put or Restore, git's part is done but the
// journal is still there, so that the entry is also Unfinished if iw is killed during the caller's own
// steps. Done removes the journal. Release only unlocks, and leaves the entry Unfinished.
type LockedEntry struct {
	Entry
	// A branch that was to be deleted is BranchDeleted, or BranchKept says why not.
	BranchDeleted bool
	BranchKept    error

	t    *Trash
	lock *store.Lock
	// purging is set while a removal runs that is meant to end in Purge.
	purging bool
}

func (t *Trash) lockPath(id string) string { return filepath.Join(t.dir, id, "lock") }

// Lock waits for an entry's lock, and then reads the entry.
func (t *Trash) Lock(ctx context.Context, id string) (*LockedEntry, error) {
	lock, err := store.Acquire(ctx, t.lockPath(id))
	if err != nil {
		return nil, err
	}
	e, found, err := t.load(id)
	if !found {
		if err == nil {
			err = errors.Join(fault.New(CodeNotFound, "Entry %s is no longer in the trash", id).
				WithHint("Run 'iw trash' to see what is"), t.removeIfEmpty(id))
		}
		lock.Release()
		return nil, err
	}
	c := &LockedEntry{Entry: e, t: t, lock: lock}
	if e.State != Kept {
		c.clearGitLocks()
	}
	return c, nil
}

// isEmpty reports whether an entry's folder has no entry.json and nothing of a worktree,
// as is the case just after it is created and just before it is deleted.
func (t *Trash) isEmpty(id string) bool {
	e := Entry{home: filepath.Join(t.dir, id)}
	return !paths.Exists(t.entryFile(id).Path) && !paths.Exists(e.Files()) && !paths.Exists(e.adminDir())
}

func (t *Trash) removeIfEmpty(id string) error {
	if !t.isEmpty(id) {
		return nil
	}
	return Erase(filepath.Join(t.dir, id))
}

// creationLockPath is the lock that keeps Tidy away from an entry that is being created.
func (t *Trash) creationLockPath() string { return filepath.Join(t.repo.StateDir(), "trash.lock") }

// Tidy removes the empty entries that killed runs have left. It ignores failures: an empty entry does no
// harm, and Leftovers lists it.
func (t *Trash) Tidy(ctx context.Context) {
	ids, _ := t.ids()
	ids = slices.DeleteFunc(ids, func(id string) bool { return !t.isEmpty(id) })
	if len(ids) == 0 {
		return
	}
	creationLock, err := store.Acquire(ctx, t.creationLockPath())
	if err != nil {
		return
	}
	defer creationLock.Release()
	for _, id := range ids {
		if lock, _ := store.TryLock(t.lockPath(id)); lock != nil {
			_ = t.removeIfEmpty(id)
			lock.Release()
		}
	}
}

// Release gives up the lock. It may be called again, and after Done.
func (c *LockedEntry) Release() { c.lock.Release() }

// Done ends the removal or the restoration.
func (c *LockedEntry) Done() error {
	defer c.Release()
	if c.State == Restoring {
		return c.forget()
	}
	return c.settle()
}

func (c *LockedEntry) save() error {
	e := c.Entry
	recode(escape, e.names()...)
	defer c.t.step("entry written")
	return c.t.entryFile(c.ID).Write(e)
}

func (c *LockedEntry) begin(j journal) error {
	c.State = j.State
	c.journal = j
	recode(escape, j.names()...)
	defer c.t.step("journal written")
	return c.t.journalFile(c.ID).Write(j)
}

// settle removes the journal, which leaves the entry Kept.
func (c *LockedEntry) settle() error {
	c.State = Kept
	c.journal = journal{}
	return c.t.journalFile(c.ID).Remove()
}

// forget drops an entry whose files and admin folder have gone, along with its backup.
func (c *LockedEntry) forget() error {
	if err := c.t.entryFile(c.ID).Remove(); err != nil {
		return err
	}
	c.t.step("entry forgotten")
	return c.t.removeIfEmpty(c.ID)
}

// While a worktree's files and its admin folder are in different places, the admin folder is locked, or
// git worktree prune would delete it. The lock's reason names the entry, which also distinguishes this
// admin folder from a later one with the same name.
const lockReason = "iw is moving this worktree; run 'iw doctor --fix' if it was interrupted. Trash entry "

// IsMoving reports whether w is on its way into or out of the trash, or a killed iw has left it so.
// Its lock is then the trash's rather than the user's.
func IsMoving(w git.Worktree) bool { return strings.HasPrefix(w.LockReason, lockReason) }

// lockAdmin locks the admin folder in this entry's name, as git worktree lock would.
func (c *LockedEntry) lockAdmin(admin string) error {
	defer c.t.step("admin folder locked")
	return writeLine(filepath.Join(admin, "locked"), lockReason+c.ID)
}

func (c *LockedEntry) hasAdminLock(admin string) bool {
	return firstLine(filepath.Join(admin, "locked")) == lockReason+c.ID
}

func (c *LockedEntry) unlockAdmin(admin string) error {
	_ = os.Remove(filepath.Join(admin, "locked"+draft)) // there only after a kill
	if !c.hasAdminLock(admin) {
		return nil
	}
	defer c.t.step("admin folder unlocked")
	return os.Remove(filepath.Join(admin, "locked"))
}

// registered is where git looks for the admin folder of this name.
func (t *Trash) registered(name string) string {
	return filepath.Join(t.repo.Common, "worktrees", name)
}

func firstLine(path string) string {
	data, _ := paths.Read(path)
	line, _, _ := strings.Cut(string(data), "\n")
	return strings.TrimSuffix(line, "\r")
}

// whileLocked calls do with the entry locked. It does nothing if the entry is gone.
func (t *Trash) whileLocked(ctx context.Context, id string, do func(*LockedEntry) error) error {
	c, err := t.Lock(ctx, id)
	if fault.Is(err, CodeNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	defer c.Release()
	return do(c)
}
