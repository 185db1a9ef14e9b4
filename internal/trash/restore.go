package trash

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
)

// restoration is an entry that is being made a worktree again.
type restoration struct{ *LockedEntry }

// Preview is what Restore would make of an entry.
type Preview struct {
	// Worktree has the folder and the branch to come, and the admin folder where it lies now.
	git.Worktree
	// FinalAdmin is where the admin folder will lie.
	FinalAdmin string
	// Incomplete is whether files would be missing that the worktree once had.
	Incomplete bool
	// NeverArrived is whether a killed removal has left the files outside the trash.
	// Restore then only takes that removal back.
	NeverArrived bool
}

// Preview says what Restore would do, or returns the error with which it would refuse. It writes nothing.
func (t *Trash) Preview(ctx context.Context, e Entry, to string) (p Preview, err error) {
	p.Admin = e.adminDir()
	if !paths.Exists(p.Admin) { // a killed run has it half moved
		p.Admin = t.registered(cmp.Or(e.journal.Target.Admin, e.Admin))
	}
	var found target
	p.NeverArrived = e.State == Removing && removal{&LockedEntry{Entry: e, t: t}}.resumesBackwards()
	switch {
	case p.NeverArrived:
		found = e.targetAt(to)
	case e.State == Restoring:
		found = e.journal.Target
	default:
		found, err = t.targetFor(ctx, e, to)
	}
	p.Dir = found.Dir
	p.Branch = found.Branch
	p.FinalAdmin = t.registered(found.Admin)
	p.Incomplete = len(e.Discarded) > 0 || (e.Missing && !t.cameBack(ctx, e, p.Dir))
	return p, err
}

// Restore makes the entry a worktree again: at its old path or, if to is not
// empty, there. It overwrites nothing. The entry is gone once the caller is Done.
// A restoration that was killed after its folder had moved ends where it was
// headed, whatever to is.
func (c *LockedEntry) Restore(ctx context.Context, to string) (git.Worktree, error) {
	if to != "" {
		to = paths.Real(to)
	}
	if err := (restoration{c}).run(ctx, to); err != nil {
		return git.Worktree{}, err
	}
	w, ok := c.t.repo.WorktreeAt(ctx, c.t.registered(c.journal.Target.Admin))
	if !ok || w.Missing {
		gone := fault.New(CodeNotFound, "%s was restored to %s, and has gone from there", c.Key, c.journal.Target.Dir).
			WithHint("Run 'iw trash' to see whether it was removed again")
		return w, errors.Join(gone, c.Done())
	}
	return w, nil
}

func (c restoration) run(ctx context.Context, to string) error {
	gone := fault.New(CodeNotFound, "%s is not in the trash", c.Key).WithHint("Run 'iw trash' to see what is")
	switch c.State {
	case Kept:
	case Deleting:
		return gone
	case Removing:
		forward, err := removal(c).resume(ctx)
		if err != nil {
			return err
		}
		if !forward {
			return gone.WithHint("Its removal was interrupted, and has been taken back; it is at %s", c.Dir)
		}
	case Restoring:
		if forward, err := c.resume(ctx); forward || err != nil {
			return err
		}
	}
	if err := c.restoreObjects(ctx); err != nil {
		return err
	}
	err := c.register(ctx, to)
	if err == nil {
		err = c.restoreFiles(ctx)
	}
	if err == nil {
		return c.finish(ctx)
	}
	if c.State == Restoring {
		_, backErr := c.resume(ctx)
		err = errors.Join(err, backErr)
	}
	return err
}

// register chooses the target and gives git the branch and the admin folder,
// all under the lock that keeps a start from taking either meanwhile.
func (c restoration) register(ctx context.Context, to string) error {
	lock, err := c.t.repo.Lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Release()
	found, err := c.t.targetFor(ctx, c.Entry, to)
	if err != nil {
		return err
	}
	if found.Links, err = c.links(ctx); err != nil {
		return err
	}
	if err := c.begin(journal{State: Restoring, Target: found}); err != nil {
		return err
	}
	if found.Branch != "" {
		if err := c.createBranch(ctx, found.Branch); err != nil {
			return err
		}
	}
	admin := c.t.registered(found.Admin)
	if err := errors.Join(c.completeAdmin(), c.lockAdmin(c.adminDir()),
		writePointer(filepath.Join(c.adminDir(), "gitdir"), "", admin, filepath.Join(found.Dir, ".git"))); err != nil {
		return err
	}
	return c.adminOut().run(ctx)
}

// completeAdmin writes the files without which git rejects an admin folder. They are missing if the user
// pruned the worktree by force after a killed removal.
func (c restoration) completeAdmin() error {
	head := "ref: " + git.Heads + c.Branch
	if c.Detached {
		head = c.Head
	}
	for name, text := range map[string]string{"HEAD": head, "commondir": "../.."} {
		if path := filepath.Join(c.adminDir(), name); !paths.Exists(path) {
			if err := writeLine(path, text); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c restoration) restoreFiles(ctx context.Context) error {
	dir := c.journal.Target.Dir
	admin := c.t.registered(c.journal.Target.Admin)
	if !paths.Exists(c.Files()) {
		if paths.Same(git.AdminOf(dir), admin) || c.t.cameBack(ctx, c.Entry, dir) {
			if err := writePointer(filepath.Join(dir, ".git"), "gitdir: ", dir, admin); err != nil {
				return err
			}
			c.Missing = false
			return nil
		}
		if err := c.checkOut(ctx); err != nil {
			return err
		}
	}
	if err := ignoreAbsent(os.Rename(c.dotGit(), filepath.Join(c.Files(), ".git"))); err != nil {
		return err
	}
	c.t.step(".git put back")
	if err := writePointer(filepath.Join(c.Files(), ".git"), "gitdir: ", dir, admin); err != nil {
		return err
	}
	vacate(dir)
	return c.filesOut().run(ctx)
}

// checkOut gives an entry whose folder had been deleted the files of its index.
func (c restoration) checkOut(ctx context.Context) error {
	part := c.scratch(c.home, "checkout")
	if err := errors.Join(Erase(part), os.Mkdir(part, 0o777)); err != nil {
		return err
	}
	admin := c.t.registered(c.journal.Target.Admin)
	if err := c.write(ctx, checkout{dir: part, gitDir: admin}.git("checkout-index", "--all")); err != nil {
		return err
	}
	// Start with a link that is relative if the admin folder's link is. writePointer then corrects its
	// target.
	if err := writeLine(filepath.Join(part, ".git"), "gitdir: "+firstLine(filepath.Join(admin, "gitdir"))); err != nil {
		return err
	}
	return os.Rename(part, c.Files())
}

// resume finishes a killed restoration whose folder has arrived. It rolls any other back, because its path
// or branch may be in use by now.
func (c restoration) resume(ctx context.Context) (forward bool, err error) {
	ctx = context.WithoutCancel(ctx)
	if err := errors.Join(c.adminOut().resume(ctx), c.adminBack().resume(ctx), c.filesOut().resume(ctx)); err != nil {
		return false, err
	}
	admin := c.t.registered(c.journal.Target.Admin)
	arrived := !paths.Exists(c.Files()) && !paths.Exists(c.adminDir())
	if c.Missing && c.hasAdminLock(admin) { // its files may not have been made yet
		arrived = arrived && paths.Same(git.AdminOf(c.journal.Target.Dir), admin)
	}
	if arrived {
		return true, c.finish(ctx)
	}
	if err := c.disconnect(); err != nil {
		return false, err
	}
	if c.hasAdminLock(admin) {
		lock, err := c.t.repo.Lock(ctx)
		if err != nil {
			return false, err
		}
		defer lock.Release()
		if err := c.adminBack().run(ctx); err != nil {
			return false, err
		}
	}
	return false, c.settle()
}

func (c restoration) finish(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	if admin := c.t.registered(c.journal.Target.Admin); c.hasAdminLock(admin) {
		err := errors.Join(c.relink(ctx, admin), c.switchBranch(ctx, admin))
		if err == nil && c.Head != "" && !paths.Exists(filepath.Join(admin, "index")) {
			// A checkout that was killed before it had an index has left its lock.
			_ = os.Remove(filepath.Join(admin, "index.lock"))
			err = c.write(ctx, plumbing(admin, "read-tree", "HEAD"))
		}
		if err == nil && c.readOnly() {
			err = os.Chmod(c.journal.Target.Dir, c.Mode)
		}
		if err == nil {
			err = c.unlockAdmin(admin)
		}
		if err != nil {
			return err
		}
	}
	return c.dropOldRefs(ctx)
}

func (c restoration) filesOut() move {
	dir := c.journal.Target.Dir
	return c.newMove("files-out", c.Files(), c.home, dir, filepath.Dir(dir))
}

func (c restoration) adminOut() move {
	return c.newMove("admin-out", c.adminDir(), c.home, c.t.registered(c.journal.Target.Admin), c.t.repo.StateDir())
}

func (c restoration) adminBack() move {
	return c.newMove("admin-back", c.t.registered(c.journal.Target.Admin), c.t.repo.StateDir(), c.adminDir(), c.home)
}
