package trash

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/paths"
)

// Rebuildable is trash.discard: patterns for the ignored folders that are not
// worth keeping. One with a slash is matched against the path in the worktree,
// and any other against the folder's name. Nil stands for node_modules,
// virtualenvs and folders with a CACHEDIR.TAG.
type Rebuildable []string

// matches reports whether the item is an ignored folder that the patterns name. It does not look inside
// its subfolders.
func (r Rebuildable) matches(top string, item Item) bool {
	name, isFolder := strings.CutSuffix(item.Name, "/")
	if item.Kind != Ignored || !isFolder || !filepath.IsLocal(name) || name == "." {
		return false
	}
	if r == nil {
		return rebuildableByDefault(filepath.Join(top, name))
	}
	return slices.ContainsFunc(r, func(pattern string) bool {
		subject := name
		pattern = strings.TrimPrefix(strings.TrimSuffix(pattern, "/"), "**/")
		if !strings.Contains(pattern, "/") {
			subject = path.Base(name)
		}
		ok, _ := path.Match(strings.TrimPrefix(path.Clean(pattern), "/"), subject)
		return ok
	})
}

func rebuildableByDefault(dir string) bool {
	if paths.Exists(filepath.Join(dir, "pyvenv.cfg")) {
		return onlyVirtualenv(dir)
	}
	const signature = "Signature: 8a477f597d28d172789f06886806bc55"
	tag := filepath.Join(dir, "CACHEDIR.TAG")
	info, err := os.Lstat(tag)
	tagged := err == nil && info.Mode().IsRegular() && strings.HasPrefix(firstLine(tag), signature)
	return tagged || filepath.Base(dir) == "node_modules"
}

// onlyVirtualenv reports whether dir holds a virtualenv and nothing else. Someone may have run "python -m venv ."
// among their own files.
func onlyVirtualenv(dir string) bool {
	made := []string{"pyvenv.cfg", "bin", "lib", "lib64", "include", "share", "etc", "man", "CACHEDIR.TAG", ".gitignore", ".lock", ".DS_Store"}
	found, err := os.ReadDir(dir)
	return err == nil && !slices.ContainsFunc(found, func(f fs.DirEntry) bool { return !slices.Contains(made, f.Name()) })
}

// covers reports whether the item may be deleted: it matches, its path has no link in it, and all of it is
// readable and free of git repositories and mounts.
func (r Rebuildable) covers(top string, item Item) bool {
	if !r.matches(top, item) {
		return false
	}
	dir := filepath.Join(paths.Real(top), item.Name)
	if paths.Real(dir) != dir {
		return false
	}
	err := filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && (d.Name() == ".git" || (d.Name() == "HEAD" && isGitDir(filepath.Dir(path)))) {
			return fs.ErrExist
		}
		if err == nil && d.IsDir() && isMountPoint(path) {
			return errMounted
		}
		return err
	})
	return err == nil
}
