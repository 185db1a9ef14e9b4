package trash

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

var errMounted = errors.New("something is mounted there")

// Erase deletes path and as much below it as it can, and returns the first failure. It makes read-only
// folders writable, follows no link, and enters no mount.
func Erase(path string) error { return eraseAfter(path, func(string) error { return nil }) }

// EraseIn is Erase for the relative path name in dir. It fails if a folder on the way
// there is a link or a mount.
func EraseIn(dir, name string) error {
	if !filepath.IsLocal(name) {
		return fmt.Errorf("%s is not inside %s", name, dir)
	}
	for folder := filepath.Dir(name); folder != "."; folder = filepath.Dir(folder) {
		path := filepath.Join(dir, folder)
		if _, err := os.Readlink(path); err == nil {
			return fmt.Errorf("a link leads %s elsewhere", path)
		}
		if isMountPoint(path) {
			return notDeleted(path, errMounted)
		}
	}
	return Erase(filepath.Join(dir, name))
}

// eraseAfter is Erase that calls save for each file before deleting it. If save fails, the file stays.
func eraseAfter(path string, save func(file string) error) error {
	e := eraser{save: save}
	if err := unix.Lstat(path, &e.top); errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) {
		return nil
	}
	return e.erase(unix.AT_FDCWD, path, path)
}

// eraser works from each parent folder's descriptor, so that it does not follow
// a link that replaces a folder of the path meanwhile.
type eraser struct {
	top  unix.Stat_t
	save func(file string) error
}

func (e *eraser) erase(parent int, name, path string) error {
	// How often to empty a folder that a program keeps filling.
	const attempts = 50
	var stat unix.Stat_t
	switch err := unix.Fstatat(parent, name, &stat, unix.AT_SYMLINK_NOFOLLOW); {
	case err != nil:
		return notDeleted(path, err)
	case stat.Mode&unix.S_IFMT != unix.S_IFDIR:
		if err := e.save(path); err != nil {
			return err
		}
		return notDeleted(path, unix.Unlinkat(parent, name, 0))
	case stat.Dev != e.top.Dev:
		return notDeleted(path, errMounted)
	}
	// Try rmdir first, and enter the folder only if that fails because it is not empty. This is how to
	// detect a bind mount on every kernel, since it has the same device as its source.
	for attempt := 0; ; attempt++ {
		err := unix.Unlinkat(parent, name, unix.AT_REMOVEDIR)
		if !notEmpty(err) || attempt == attempts {
			return notDeleted(path, err)
		}
		if stat.Mode&0o700 != 0o700 {
			_ = unix.Fchmodat(parent, name, 0o700, 0) // if that is not allowed, what follows says so
		}
		if err := e.empty(parent, name, path); err != nil {
			return err
		}
	}
}

func (e *eraser) empty(parent int, name, path string) error {
	fd, err := unix.Openat(parent, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return notDeleted(path, err)
	}
	dir := os.NewFile(uintptr(fd), path)
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	err = ignoreAbsent(err)
	for _, inner := range names {
		err = cmp.Or(err, e.erase(fd, inner, filepath.Join(path, inner)))
	}
	return err
}

func notEmpty(err error) bool { return errors.Is(err, unix.ENOTEMPTY) || errors.Is(err, unix.EEXIST) }

func notDeleted(path string, err error) error {
	if ignoreAbsent(err) == nil {
		return nil
	}
	if errors.Is(err, unix.EBUSY) {
		err = errMounted
	}
	return &fs.PathError{Op: "delete", Path: path, Err: err}
}

// Vacant reports whether path is free, or holds nothing but empty folders. A
// program that outlives its worktree may create those.
func Vacant(path string) bool {
	vacant := true
	_ = filepath.WalkDir(path, func(_ string, d fs.DirEntry, err error) error {
		vacant = ignoreAbsent(err) == nil && (d == nil || d.IsDir())
		if !vacant {
			return fs.SkipAll
		}
		return nil
	})
	return vacant
}

// vacate deletes path if it holds nothing but empty folders. Otherwise it stays, and a move to it will
// fail.
func vacate(path string) {
	if Vacant(path) {
		_ = eraseAfter(path, func(string) error { return fs.ErrExist })
	}
}
