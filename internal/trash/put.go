package trash

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/store"
)

// Removal is what Put needs besides the worktree.
type Removal struct {
	Key        string
	Workspaces []Workspace
	Ports      map[string]int
	Stacks     []string
	Policy     Policy
	// Work is what Inspect found, and should be recent. It is stored as the entry's description and names
	// the ignored folders. Every file is kept, whether Work lists it or not.
	Work         Work
	DeleteBranch bool
	// Purge says that the caller will Purge the entry. Files on another file system
	// are then not copied first, and so need no room.
	Purge bool

	// The callbacks are used only when the folder must be copied to another file system, and may be nil.
	// EndPrograms stops the programs that write in the original, before that is deleted. It is called only
	// after the first copy has succeeded.
	EndPrograms func(Entry)
	// KeepAfterAll is then asked whether to copy the folder, now at dir, despite Purge.
	KeepAfterAll func(dir string) bool
}

// removal is an entry whose worktree is being moved into the trash.
type removal struct{ *LockedEntry }

// Check returns the error with which Put would refuse w, or nil.
func (t *Trash) Check(ctx context.Context, w git.Worktree) error {
	if w.Locked && !IsMoving(w) {
		return fault.New(CodeLocked, "Worktree %s is locked%s", w.Dir, strings.TrimSuffix(": "+w.LockReason, ": ")).
			WithHint("Unlock it first: git worktree unlock %s", run.Quote(w.Dir))
	}
	if w.Missing {
		return nil
	}
	if paths.Inside(w.Dir, t.repo.Common) {
		return fault.New(CodeNested, "Worktree %s holds the repository itself", w.Dir).WithHint("Move %s out of it first", t.repo.Common)
	}
	folder := "/" + strings.ToLower(filepath.Base(w.Dir)) + "/"
	others, err := os.ReadDir(t.registered(""))
	for _, other := range others {
		// The gitdir file rules most of them out, and is cheap to read.
		admin := t.registered(other.Name())
		if admin == w.Admin || !strings.Contains(strings.ToLower(firstLine(filepath.Join(admin, "gitdir"))), folder) {
			continue
		}
		if inner, ok := t.repo.WorktreeAt(ctx, admin); ok && !inner.Missing && paths.Inside(w.Dir, inner.Dir) {
			return fault.New(CodeNested, "Worktree %s holds another worktree, %s", w.Dir, inner.Dir).
				WithHint("Remove that one first, or take it out with 'git worktree move'")
		}
	}
	return ignoreAbsent(err)
}

// Put moves the linked worktree w to the trash. If w is Missing only its admin
// folder goes, and whatever is at its path stays. The caller must not hold the
// repository's lock. When Put fails the worktree is as it was, or else the entry
// is Unfinished.
func (t *Trash) Put(ctx context.Context, w git.Worktree, r Removal) (*LockedEntry, error) {
	if err := t.settleLock(ctx, w); err != nil {
		return nil, err
	}
	// A hook or a question may have taken long, so check that w is still the same worktree.
	now, ok := t.repo.WorktreeAt(ctx, w.Admin)
	if !ok || now.Dir != w.Dir || now.Missing != w.Missing {
		return nil, replaced(w.Dir)
	}
	if err := t.Check(ctx, now); err != nil {
		return nil, err
	}
	c, err := t.create(ctx, now, r)
	if err != nil {
		return nil, err
	}
	if err := (removal{c}).run(ctx, now, r); err != nil {
		c.Release()
		return nil, err
	}
	return c, nil
}

func (c removal) run(ctx context.Context, w git.Worktree, r Removal) error {
	c.purging = r.Purge
	recorded, err := c.record(ctx, w, r.Work, roots{})
	if err == nil {
		err = c.takeFiles(ctx, r)
	}
	if err == nil {
		return c.finish(ctx, r.Work, recorded)
	}
	if c.moveStarted() {
		return err
	}
	return errors.Join(err, c.rollBack(ctx))
}

// Clear moves the admin folder of a worktree whose files are gone to the trash. It is Put followed by
// Done.
func (t *Trash) Clear(ctx context.Context, w git.Worktree, key string, policy Policy) error {
	if err := t.settleLock(ctx, w); err != nil {
		return err
	}
	if now, ok := t.repo.WorktreeAt(ctx, w.Admin); !ok || !now.Missing {
		return nil
	}
	work, err := t.Inspect(ctx, w)
	if err != nil {
		work = Unreadable(err)
	}
	c, err := t.Put(ctx, w, Removal{Key: key, Work: work, Policy: policy})
	if err != nil {
		return err
	}
	return c.Done()
}

func replaced(dir string) error {
	return fault.New(CodeReplaced, "%s no longer holds this worktree, and was left as it is", dir).
		WithHint("See what is there with 'git worktree list', then run the command again")
}

// create starts an entry. It has no entry.json until record has run.
func (t *Trash) create(ctx context.Context, w git.Worktree, r Removal) (*LockedEntry, error) {
	now := time.Now().UTC()
	e := Entry{ID: newID(now), Key: r.Key, RemovedAt: now, Repo: t.repo.Common, Dir: w.Dir, Admin: filepath.Base(w.Admin),
		Mode: 0o755, Missing: w.Missing, Work: r.Work.Items, Workspaces: r.Workspaces, Ports: r.Ports,
		Stacks: r.Stacks, Policy: &r.Policy}
	e.home = filepath.Join(t.dir, e.ID)
	if info, err := os.Lstat(w.Dir); err == nil && !w.Missing {
		e.Mode = info.Mode() &^ fs.ModeDir
	}
	// Until it is locked the new folder looks like an empty entry, which Tidy would remove.
	creationLock, err := store.Acquire(ctx, t.creationLockPath())
	if err != nil {
		return nil, err
	}
	lock, err := store.Acquire(ctx, t.lockPath(e.ID))
	creationLock.Release()
	if err != nil {
		return nil, err
	}
	c := &LockedEntry{Entry: e, t: t, lock: lock}
	if err := c.begin(journal{State: Removing, DeleteBranch: r.DeleteBranch, Added: addedAt(w.Admin)}); err != nil {
		defer c.Release()
		return nil, errors.Join(err, t.removeIfEmpty(e.ID))
	}
	return c, nil
}

// record saves the state of w and backs up its objects, unless nothing has changed since recorded.
func (c removal) record(ctx context.Context, w git.Worktree, work Work, recorded roots) (roots, error) {
	r, err := c.rootsOf(ctx, w)
	unchanged := r.equal(recorded) && c.Branch == w.Branch && c.Detached == w.Detached
	if err != nil || unchanged {
		return r, err
	}
	c.Head = r.index.head
	c.Detached = w.Detached
	c.Branch = w.Branch
	c.Tip = r.tip
	c.BranchConfig, err = c.t.branches.config(ctx, c.Branch)
	if err != nil {
		return r, err
	}
	if err := c.save(); err != nil {
		return r, err
	}
	if r.reflog != "" {
		if err := store.WriteAtomic(c.reflogFile(), []byte(r.reflog), 0o600); err != nil {
			return r, err
		}
	}
	err = c.backUp(ctx, w.Admin, r, work)
	switch {
	case err == nil:
		return r, nil
	case errors.Is(err, syscall.ENOSPC):
		if c.purging { // a purge must work on a full disk
			return r, c.t.Backup(c.Entry).Drop()
		}
	case has(work.Items, Unknown) && ctx.Err() == nil: // the user has forced the removal of a damaged worktree
		return r, nil
	}
	return r, fmt.Errorf("cannot protect the worktree's commits from git gc: %w", err)
}

func (c removal) takeFiles(ctx context.Context, r Removal) error {
	admin := c.t.registered(c.Admin)
	if err := errors.Join(ctx.Err(), c.lockAdmin(admin)); err != nil || c.Missing {
		return err
	}
	if info, err := os.Lstat(c.Dir); err != nil || !info.IsDir() || !paths.Same(git.AdminOf(c.Dir), admin) {
		return replaced(c.Dir)
	}
	if c.readOnly() { // moving a folder writes to it
		if err := os.Chmod(c.Dir, c.Mode|0o700); err != nil {
			return err
		}
	}
	files := c.filesIn()
	if r.EndPrograms != nil {
		files.endPrograms = func() { r.EndPrograms(c.Entry) }
	}
	if !r.Purge {
		return files.run(ctx)
	}
	if moved, err := files.runOrJunk(ctx, r.KeepAfterAll); moved || err != nil {
		return err
	}
	c.Missing = true
	return c.save()
}

func (e Entry) readOnly() bool { return e.Mode&0o700 != 0o700 }

// finish does the steps that follow the move of the folder. Ctrl-C does not stop it.
func (c removal) finish(ctx context.Context, work Work, recorded roots) error {
	ctx = context.WithoutCancel(ctx)
	if err := errors.Join(c.disconnect(), c.adminIn().resume(ctx)); err != nil {
		return err
	}
	w, ours := c.registration(ctx)
	if ours {
		// No new git can start in the worktree now, so this is its last state.
		if _, err := c.record(ctx, w, work, recorded); err != nil {
			return err
		}
	}
	lock, err := c.t.repo.Lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Release()
	if ours {
		if err := c.adminIn().run(ctx); err != nil {
			return err
		}
	}
	if c.DeletesBranch() {
		c.BranchKept = c.deleteBranch(ctx)
		c.BranchDeleted = c.BranchKept == nil
	}
	return nil
}

// registration finds the worktree that git has under the entry's admin name. ours says that it is still
// the one being removed, and not a later one that was given the same name.
func (c removal) registration(ctx context.Context) (w git.Worktree, ours bool) {
	admin := c.t.registered(c.Admin)
	w, found := c.t.repo.WorktreeAt(ctx, admin)
	if !found || paths.Exists(c.adminDir()) {
		return w, false
	}
	if c.hasAdminLock(admin) {
		return w, true
	}
	// Someone may have unlocked it after a kill.
	same := c.journal.Added.Equal(addedAt(admin))
	if c.journal.Added.IsZero() {
		same = w.Branch == c.Branch
	}
	return w, same && w.Missing && w.Dir == c.Dir
}

// addedAt is when git added the worktree of this admin folder, or zero if that cannot be read.
// git writes the commondir file then, and never again.
func addedAt(admin string) time.Time {
	info, err := os.Stat(filepath.Join(admin, "commondir"))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime().UTC()
}

// disconnect replaces the trashed folder's .git file with one that leads nowhere. With the old file, git
// in a shell that is still in there would write to the next worktree of this name. With no file, it would
// find the repository that holds the trash.
func (c *LockedEntry) disconnect() error {
	dotGit := filepath.Join(c.Files(), ".git")
	if !paths.Exists(c.Files()) {
		return nil
	}
	if !paths.Exists(c.dotGit()) {
		if err := ignoreAbsent(os.Rename(dotGit, c.dotGit())); err != nil {
			return err
		}
		c.t.step(".git set aside")
	}
	_ = os.Remove(dotGit) // so that the write follows no link
	return os.WriteFile(dotGit, []byte("gitdir: "+git.TrashedLink+"\n"), 0o644)
}
