package trash

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/iterative-works/iw/internal/paths"
)

// move renames a folder to a free path. Between file systems it copies the folder to part, renames the
// original to aside, ends the programs that write there, copies what has changed meanwhile, renames part
// into place, and only then deletes aside. So neither path ever holds half a folder, and a rerun can tell
// from part and aside which step was reached.
type move struct {
	from, to    string
	aside, part string
	step        func(string)
	endPrograms func()
	// usersFiles is set unless the folder is git's. Other programs may then still write to the original.
	usersFiles bool
}

// scratch names a temporary folder in dir. Each of an entry's moves has its own
// names, so a rerun can resume them all without knowing which one was under way.
func (c *LockedEntry) scratch(dir, use string) string { return filepath.Join(dir, ".iw-"+c.ID+"-"+use) }

func (c *LockedEntry) newMove(name, from, nearFrom, to, nearTo string) move {
	return move{
		from: from, to: to, aside: c.scratch(nearFrom, name+".old"), part: c.scratch(nearTo, name+".new"),
		step: c.t.step, endPrograms: func() {}, usersFiles: from == c.Dir || from == c.Files(),
	}
}

func (c *LockedEntry) filesIn() move {
	return c.newMove("files-in", c.Dir, filepath.Dir(c.Dir), c.Files(), c.home)
}

// FormerPaths are the paths that the removed folder has had. A process that was inside
// it shows one of them as its working folder.
func (c *LockedEntry) FormerPaths() []string {
	return []string{c.Dir, paths.Real(c.Files()), c.filesIn().junk()}
}

// The admin folder's moves keep their scratch folders in iw's state folder: beside
// the other admin folders, git would take them for worktrees.
func (c removal) adminIn() move {
	return c.newMove("admin-in", c.t.registered(c.Admin), c.t.repo.StateDir(), c.adminDir(), c.home)
}

func (m move) run(ctx context.Context) error {
	err := place(m.from, m.to)
	if !errors.Is(err, unix.EXDEV) {
		m.step("renamed")
		return err
	}
	err = mirror(ctx, m.from, m.part)
	if err == nil {
		m.step("copied")
		err = os.Rename(m.from, m.aside)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("cannot copy %s to another file system: %w", m.from, err), Erase(m.part))
	}
	m.step("original set aside")
	m.endPrograms()
	return m.resume(ctx)
}

// runOrJunk moves a folder that is about to be deleted. Between file systems it only renames the original
// to its junk name, unless keepAfterAll asks for a copy.
func (m move) runOrJunk(ctx context.Context, keepAfterAll func(dir string) bool) (moved bool, err error) {
	defer m.step("renamed")
	if err := place(m.from, m.to); !errors.Is(err, unix.EXDEV) {
		return err == nil, err
	}
	if err := os.Rename(m.from, m.aside); err != nil {
		return false, err
	}
	m.endPrograms()
	if keepAfterAll != nil && keepAfterAll(m.aside) {
		return true, m.resume(ctx)
	}
	return false, os.Rename(m.aside, m.junk())
}

// junk is the name of an original that is no longer needed.
func (m move) junk() string { return m.aside + ".junk" }

// begun reports whether the original has left its path but still exists.
func (m move) begun() bool { return paths.Exists(m.aside) }

// unplaced reports whether the original has left its path, and is still the only whole folder.
func (m move) unplaced() bool { return m.begun() && !paths.Exists(m.to) }

// canTakeBack reports whether the original is unplaced, and nothing else has taken its path.
func (m move) canTakeBack() bool { return m.unplaced() && Vacant(m.from) }

// takeBack renames the original back to its path, if it can. Programs may still be writing
// in it, so a copy would never be complete.
func (m move) takeBack() {
	if m.canTakeBack() {
		vacate(m.from)
		_ = place(m.aside, m.from) // otherwise resume goes on with the move
	}
}

// resume completes an interrupted move, or rolls it back.
func (m move) resume(ctx context.Context) error {
	if !m.begun() {
		_ = m.deleteOriginal()
		return Erase(m.part)
	}
	if paths.Exists(m.part) || !paths.Exists(m.to) {
		err := mirror(context.WithoutCancel(ctx), m.aside, m.part)
		if err == nil {
			unix.Sync() // the copy is about to be the only one
			err = place(m.part, m.to)
		}
		if err != nil {
			if backErr := place(m.aside, m.from); backErr != nil {
				return errors.Join(err, backErr)
			}
			return errors.Join(err, Erase(m.part))
		}
		m.step("copy in place")
	}
	// Files that cannot be deleted, such as a container's, must not fail the move.
	// Under its new name no rerun takes it for an original, and Leftovers lists it.
	if err := os.Rename(m.aside, m.junk()); err != nil {
		return err
	}
	m.step("original given up")
	_ = m.deleteOriginal()
	return nil
}

func (m move) deleteOriginal() error {
	if !m.usersFiles || !paths.Exists(m.to) {
		return Erase(m.junk())
	}
	_, err := drain(m.junk(), m.to)
	return err
}

// place renames a folder, and fails if another is at the new path. It creates the parent, because git
// deletes .git/worktrees whenever that is empty.
func place(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	return os.Rename(from, to)
}
