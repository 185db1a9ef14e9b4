package git

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/store"
)

// savedFiles are an update's journal, and a hard link to each file that the update replaces.
// Git never writes into a file, but deletes it and makes a new one. So a link keeps the
// very bytes, and putting it back needs no room on the disk, no filter and no object.
type savedFiles struct {
	worktree Worktree
	dir      string
}

func (w Worktree) savedNow() savedFiles { return savedFiles{w, filepath.Join(w.StateDir(), "update")} }

// savedBefore are the saved files of the previous update, if it was Undoable.
func (w Worktree) savedBefore() savedFiles {
	return savedFiles{w, filepath.Join(w.StateDir(), "updated")}
}

// HasUnfinishedUpdate reports whether an update is running, or needs RecoverUpdate.
func (w Worktree) HasUnfinishedUpdate() bool { return paths.Exists(w.savedNow().journal().Path) }

func (b savedFiles) journal() store.File[updateJournal] {
	return store.File[updateJournal]{Path: filepath.Join(b.dir, "journal.json"), Version: 1}
}

func (b savedFiles) saved(name string) string { return filepath.Join(b.dir, "files", name) }

func (b savedFiles) live(name string) string { return filepath.Join(b.worktree.Dir, name) }

// save writes the journal last, so a backup that has one is complete.
func (b savedFiles) save(journal updateJournal) error {
	for _, d := range b.worktree.withoutRespelled(journal.Changes) {
		if !isFileIn(b.worktree.Dir, d.Path) {
			continue
		}
		if d.Old == (Blob{}) { // git would overwrite it, if it is ignored
			return &EditConflict{Conflict{[]string{d.Path}}}
		}
		if err := keepAs(b.live(d.Path), b.saved(d.Path)); err != nil {
			return fmt.Errorf("cannot keep a copy of %s: %w", d.Path, err)
		}
	}
	return b.journal().Write(journal)
}

func (b savedFiles) has(name string) bool { return isFileIn(b.saved(""), name) }

// isIntact reports whether the worktree has the file that was saved.
func (b savedFiles) isIntact(name string) bool {
	if !b.has(name) || !isFileIn(b.worktree.Dir, name) {
		return false
	}
	saved, errSaved := os.Lstat(b.saved(name))
	live, errLive := os.Lstat(b.live(name))
	if errSaved != nil || errLive != nil || saved.Mode() != live.Mode() || saved.Size() != live.Size() {
		return false
	}
	if os.SameFile(saved, live) {
		return true
	}
	before, errSaved := contentOf(b.saved(name))
	now, errLive := contentOf(b.live(name))
	return errSaved == nil && errLive == nil && bytes.Equal(before, now)
}

// discard deletes the journal first, since half a backup must not be used.
func (b savedFiles) discard() error {
	if err := b.journal().Remove(); err != nil {
		return err
	}
	return os.RemoveAll(b.dir)
}

// isFileIn reports whether name is a file or a link under top, and is not reached through a link.
func isFileIn(top, name string) bool {
	if info, err := os.Lstat(filepath.Join(top, name)); err != nil || info.IsDir() {
		return false
	}
	for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(top, dir)); err != nil || !info.IsDir() {
			return false
		}
	}
	return true
}

// contentOf is what git would store for a file or a link, without filters.
func contentOf(path string) ([]byte, error) {
	if target, err := os.Readlink(path); err == nil {
		return []byte(target), nil
	}
	return paths.Read(path)
}

// keepAs gives a file or a link a second name. It fails if that is taken.
func keepAs(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	if target, err := os.Readlink(from); err == nil {
		return os.Symlink(target, to)
	}
	if _, err := os.Lstat(to); err == nil {
		return fs.ErrExist
	}
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	if err := linkOrCopy(from, to); err != nil {
		return err
	}
	if now, err := os.Stat(to); err != nil || now.Mode() == info.Mode() {
		return err
	}
	return os.Chmod(to, info.Mode())
}
