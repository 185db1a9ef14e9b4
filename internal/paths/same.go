package paths

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Same reports whether two paths name the same file, even if they differ in letter case or lead through a
// link or a bind mount. An empty path is the same as no other.
func Same(a, b string) bool {
	if a == "" || b == "" {
		return false
	}
	if a == b {
		return true
	}
	one, err := os.Stat(a)
	if err != nil {
		return false
	}
	other, err := os.Stat(b)
	return err == nil && os.SameFile(one, other)
}

// Inside reports whether path is dir or lies below it. Unlike Within it asks the file system, so the two
// may be spelled differently.
func Inside(dir, path string) bool {
	for !Same(dir, path) {
		parent := filepath.Dir(path)
		if parent == path {
			return false
		}
		path = parent
	}
	return true
}

// Absent reports whether it is certain that nothing is at path. It is false if a folder on the way cannot
// be read, or the disk gives an error.
func Absent(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
