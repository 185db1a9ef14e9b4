package carry

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/iterative-works/iw/internal/git"
)

// draftName is where, at the top of the target, a file is written before it gets its own name.
const draftName = ".iw-partial-carry"

// side is one of the two worktrees. Its root keeps links from leading out of it.
type side struct {
	git.Editor
	root *os.Root
}

func openSide(w git.Worktree, lock *os.File) (side, error) {
	root, err := os.OpenRoot(w.Dir)
	return side{Editor: git.Editor{Worktree: w, Lock: lock}, root: root}, err
}

func (s side) vacant(name string) bool {
	_, err := s.root.Lstat(name)
	return errors.Is(err, fs.ErrNotExist)
}

// fingerprint stands for a file's mode and content, or for a link's target. It is
// empty for anything else.
func (s side) fingerprint(name string) string {
	if target, err := s.root.Readlink(name); err == nil {
		return "link to " + target
	}
	info, err := s.root.Lstat(name)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := s.root.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return fmt.Sprintf("%s %x", info.Mode().Perm(), hash.Sum(nil))
}

func sameFile(one, other side, name string) bool {
	theirs := other.fingerprint(name)
	return theirs != "" && theirs == one.fingerprint(name)
}

// copyFrom makes the file or link appear whole or not at all.
func (s side) copyFrom(source side, name string) error {
	_ = s.root.Remove(draftName) // there only after a kill
	if err := s.writeDraft(source, name); err != nil {
		_ = s.root.Remove(draftName)
		return err
	}
	if err := s.root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	return s.root.Rename(draftName, name)
}

func (s side) writeDraft(source side, name string) error {
	if target, err := source.root.Readlink(name); err == nil {
		return s.root.Symlink(target, draftName)
	}
	in, err := source.root.Open(name)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	out, err := s.root.OpenFile(draftName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Chmod(info.Mode().Perm()), out.Close())
}

// handOver renames the original file over its copy in the target, so that no write to it is lost, not even a later
// one through an open file. Across file systems it deletes the original instead.
func (s side) handOver(target side, name string) error {
	// With its old time, the edit would look older than what a spare has built, and make
	// would pass over it. This fails for another user's file, which keeps its time.
	now := unix.NsecToTimeval(time.Now().UnixNano())
	_ = unix.Lutimes(filepath.Join(s.Worktree.Dir, name), []unix.Timeval{now, now})
	err := os.Rename(filepath.Join(s.Worktree.Dir, name), filepath.Join(target.Worktree.Dir, name))
	if errors.Is(err, syscall.EXDEV) {
		return s.remove(name)
	}
	s.removeEmptyFolders(name)
	return err
}

func (s side) remove(name string) error {
	if err := s.root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	s.removeEmptyFolders(name)
	return nil
}

// removeEmptyFolders deletes the folders above a path as far as they are empty. Like git, it keeps iw's working
// folder, since the user's shell is there.
func (s side) removeEmptyFolders(above string) {
	here, _ := os.Stat(".")
	for _, folder := range foldersOf(above) {
		info, err := s.root.Lstat(folder)
		if err != nil || !info.IsDir() || os.SameFile(info, here) || s.root.Remove(folder) != nil {
			return
		}
	}
}
