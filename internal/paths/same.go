package paths

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Same reports whether two paths are one file, however each is spelled: in other
// letter case, or through a link or a bind mount. The empty path is none.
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

// Inside is Within for paths that may be spelled differently. It asks the file system.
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

// Absent reports whether it is certain that nothing is at path. A folder that may
// not be read, or a disk that does not answer, leaves that open.
func Absent(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
