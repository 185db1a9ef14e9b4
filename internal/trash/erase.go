package trash

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// erase deletes path and all below it that it can, and returns the first failure.
// It opens up read-only folders, and leaves neither through a link nor into
// another file system that is mounted there.
func erase(path string) error {
	var top unix.Stat_t
	if err := unix.Lstat(path, &top); errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) {
		return nil
	}
	return eraseAt(unix.AT_FDCWD, path, path, &top)
}

// eraseAt works from the parent folder's descriptor, so that it does not follow
// a link that replaces a folder of the path meanwhile.
func eraseAt(parent int, name, path string, top *unix.Stat_t) error {
	failed := func(err error) error {
		if ignoreAbsent(err) == nil {
			return nil
		}
		return &fs.PathError{Op: "delete", Path: path, Err: err}
	}
	var stat unix.Stat_t
	switch err := unix.Fstatat(parent, name, &stat, unix.AT_SYMLINK_NOFOLLOW); {
	case err != nil:
		return failed(err)
	case stat.Mode&unix.S_IFMT != unix.S_IFDIR:
		return failed(unix.Unlinkat(parent, name, 0))
	case stat.Dev != top.Dev:
		return failed(errors.New("another file system is mounted there"))
	case stat.Mode&0o700 != 0o700:
		_ = unix.Fchmodat(parent, name, 0o700, 0) // if that is not allowed, what follows says so
	}
	fd, err := unix.Openat(parent, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return failed(err)
	}
	dir := os.NewFile(uintptr(fd), path)
	defer dir.Close()
	names, err := dir.Readdirnames(0)
	err = ignoreAbsent(err)
	for _, inner := range names {
		err = cmp.Or(err, eraseAt(fd, inner, filepath.Join(path, inner), top))
	}
	return cmp.Or(err, failed(unix.Unlinkat(parent, name, unix.AT_REMOVEDIR)))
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

// vacate removes empty folders, and nothing else.
func vacate(path string) {
	if info, err := os.Lstat(path); err != nil || !info.IsDir() {
		return
	}
	inner, _ := os.ReadDir(path)
	for _, f := range inner {
		vacate(filepath.Join(path, f.Name()))
	}
	_ = unix.Rmdir(path) // what stays makes the move fail
}
