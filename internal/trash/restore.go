package trash

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
)

// Restore makes an entry a worktree again: at its old path or, if to is not
// empty, there. It overwrites nothing. The entry is gone once the caller is Done.
// A restoration that was killed after its folder had moved ends where it was
// headed, whatever to is.
func (t *Trash) Restore(ctx context.Context, id, to string) (*Claim, git.Worktree, error) {
	c, err := t.claim(ctx, id)
	if err != nil {
		return nil, git.Worktree{}, err
	}
	if to != "" {
		to = paths.Real(to)
	}
	if err := c.restore(ctx, to); err != nil {
		c.Release()
		return nil, git.Worktree{}, err
	}
	w, ok := t.repo.WorktreeAt(ctx, t.registered(c.journal.Target.Admin))
	if !ok || w.Missing {
		return nil, w, errors.Join(fault.New(CodeNotFound, "%s was restored to %s, and has gone from there", c.Key, c.journal.Target.Dir).
			WithHint("Run 'iw trash' to see whether it was removed again"), c.Done())
	}
	return c, w, nil
}

func (c *Claim) restore(ctx context.Context, to string) error {
	gone := fault.New(CodeNotFound, "%s is not in the trash", c.Key).WithHint("Run 'iw trash' to see what is")
	switch c.State {
	case Kept:
	case Deleting:
		return gone
	case Removing:
		if forward, err := c.resumePut(ctx); err != nil {
			return err
		} else if !forward {
			return gone.WithHint("Its removal was interrupted before anything moved; it is still at %s", c.Dir)
		}
	case Restoring:
		if forward, err := c.resumeRestore(ctx); forward || err != nil {
			return err
		}
	}
	err := c.register(ctx, to)
	if err == nil {
		err = c.giveFiles(ctx)
	}
	if err == nil {
		return c.finishRestore(ctx)
	}
	if c.State == Restoring {
		_, backErr := c.resumeRestore(ctx)
		err = errors.Join(err, backErr)
	}
	return err
}

// register chooses the target and gives git the branch and the admin folder,
// all under the lock that keeps a start from taking either meanwhile.
func (c *Claim) register(ctx context.Context, to string) error {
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
	if err := errors.Join(c.completeAdmin(), c.mark(c.adminDir()),
		point(filepath.Join(c.adminDir(), "gitdir"), "", admin, filepath.Join(found.Dir, ".git"))); err != nil {
		return err
	}
	return c.adminOut().run(ctx)
}

// completeAdmin makes up for an admin folder that was pruned by force while a
// removal lay interrupted.
func (c *Claim) completeAdmin() error {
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

func (c *Claim) giveFiles(ctx context.Context) error {
	dir := c.journal.Target.Dir
	if !paths.Exists(c.Files()) {
		if git.AdminOf(dir) == c.t.registered(c.journal.Target.Admin) { // it cameBack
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
	if err := point(filepath.Join(c.Files(), ".git"), "gitdir: ", dir, c.t.registered(c.journal.Target.Admin)); err != nil {
		return err
	}
	vacate(dir)
	return c.filesOut().run(ctx)
}

// checkOut gives an entry whose folder had been deleted the files of its index.
func (c *Claim) checkOut(ctx context.Context) error {
	part := c.scratch(c.home, "checkout")
	if err := errors.Join(erase(part), os.Mkdir(part, 0o777)); err != nil {
		return err
	}
	admin := c.t.registered(c.journal.Target.Admin)
	if err := c.write(ctx, inCheckout(part, "--git-dir="+admin, "--work-tree=.", "checkout-index", "--all")); err != nil {
		return err
	}
	return os.Rename(part, c.Files())
}

// resumeRestore finishes a restoration whose folder has arrived, and takes any
// other back, since its path or branch may have been taken since.
func (c *Claim) resumeRestore(ctx context.Context) (forward bool, err error) {
	ctx = context.WithoutCancel(ctx)
	if err := errors.Join(c.adminOut().resume(ctx), c.adminBack().resume(ctx), c.filesOut().resume(ctx)); err != nil {
		return false, err
	}
	admin := c.t.registered(c.journal.Target.Admin)
	arrived := !paths.Exists(c.Files()) && !paths.Exists(c.adminDir())
	if c.Missing && c.marked(admin) { // its files may not have been made yet
		arrived = arrived && git.AdminOf(c.journal.Target.Dir) == admin
	}
	if arrived {
		return true, c.finishRestore(ctx)
	}
	if err := c.disconnect(); err != nil {
		return false, err
	}
	if c.marked(admin) {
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

func (c *Claim) finishRestore(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	if admin := c.t.registered(c.journal.Target.Admin); c.marked(admin) {
		err := errors.Join(c.relink(ctx, admin), c.switchBranch(ctx, admin))
		if err == nil && c.Head != "" && !paths.Exists(filepath.Join(admin, "index")) {
			err = c.write(ctx, plumbing(admin, "read-tree", "HEAD"))
		}
		if err == nil && c.readOnly() {
			err = os.Chmod(c.journal.Target.Dir, c.Mode)
		}
		if err == nil {
			err = c.unmark(admin)
		}
		if err != nil {
			return err
		}
	}
	return c.unpin(ctx)
}
