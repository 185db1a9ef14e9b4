package trash

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/iterative-works/iw/internal/paths"
)

// lateSuffix marks a file that was written after the move, under a name that was in use.
const lateSuffix = ".iw-late"

// TakeLateFiles moves into the entry what programs wrote to the worktree's path
// after it had gone, and names those files. Call it once the programs have ended.
func (c *LockedEntry) TakeLateFiles() ([]string, error) {
	info, err := os.Lstat(c.Dir)
	if err != nil || !info.IsDir() || paths.Exists(filepath.Join(c.Dir, ".git")) || !paths.Exists(c.Files()) {
		return nil, nil
	}
	return drain(c.Dir, c.Files())
}

// drain moves the files of the folder from into the folder to, and deletes each only after it has arrived.
// It overwrites nothing, and returns the names that it added.
func drain(from, to string) (added []string, err error) {
	to = paths.Real(to)
	err = eraseAfter(from, func(path string) error {
		name := strings.TrimPrefix(path, from+"/")
		if name == ".git" {
			return nil
		}
		kept, err := keepIn(path, filepath.Join(to, name))
		if kept != "" {
			added = append(added, strings.TrimPrefix(kept, to+"/"))
		}
		return err
	})
	return added, err
}

// keepIn copies file to the path wanted, or beside it if a different file is there. It returns the path
// used, or "" if an identical copy existed.
func keepIn(file, wanted string) (string, error) {
	info, err := os.Lstat(file)
	if err != nil || info.Mode().Type() == fs.ModeSocket {
		return "", ignoreAbsent(err)
	}
	to := wanted
	for n := 1; paths.Exists(to); n++ {
		if isCopy(file, to) {
			return "", nil
		}
		to = numbered(wanted+lateSuffix, n)
	}
	parent := filepath.Dir(to)
	if paths.Real(parent) != parent {
		return "", fmt.Errorf("a link leads %s elsewhere", parent)
	}
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return "", err
	}
	// Unlike a copy, a hard link also gets what is still written to the open file.
	if info.Mode().IsRegular() && os.Link(file, to) == nil {
		return to, nil
	}
	return to, mirror(context.Background(), file, to)
}

// isCopy judges a regular file by its size, mode and time.
func isCopy(original, other string) bool {
	a, errA := os.Lstat(original)
	b, errB := os.Lstat(other)
	switch {
	case errA != nil || errB != nil || a.Mode().Type() != b.Mode().Type():
		return false
	case a.Mode().Type() == fs.ModeSymlink:
		targetA, _ := os.Readlink(original)
		targetB, _ := os.Readlink(other)
		return targetA == targetB
	default:
		return a.Mode() == b.Mode() && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
	}
}
