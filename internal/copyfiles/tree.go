package copyfiles

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
)

// tree is a checkout. As an fs.FS it is what globs see: links are not followed,
// and other repositories have no content. os.Root keeps every access inside it, even
// if a folder turns into a link after it was checked.
type tree struct {
	dir     string
	root    *os.Root
	folders map[string]folder
	// listed has each folder that was read, since every pattern may come by again.
	listed map[string][]fs.DirEntry
	// tracked has the index's paths, and holding the folders above them.
	tracked, holding map[string]bool
}

// folder is what stands at a path that should be a folder.
type folder int

const (
	absent folder = iota
	plain
	// repository is a nested worktree, submodule or clone, or lies in one.
	repository
	// obstacle is a link or a file, or lies behind one.
	obstacle
)

func openTree(dir string) (*tree, error) {
	dir = paths.Real(dir)
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	return &tree{dir: dir, root: root, folders: map[string]folder{".": plain}, listed: map[string][]fs.DirEntry{}}, nil
}

func (t *tree) folder(name string) folder {
	kind, known := t.folders[name]
	if known {
		return kind
	}
	kind = t.folder(path.Dir(name))
	if kind == plain {
		kind = t.classify(name)
	}
	t.folders[name] = kind
	return kind
}

// classify looks at name itself, whose parent is a plain folder.
func (t *tree) classify(name string) folder {
	info, err := t.root.Lstat(name)
	if err != nil {
		return absent
	}
	if !info.IsDir() {
		return obstacle
	}
	if _, err := t.root.Lstat(name + "/.git"); err == nil || isGit(name) {
		return repository
	}
	return plain
}

// isGit ignores case, as macOS does.
func isGit(name string) bool { return strings.EqualFold(path.Base(name), ".git") }

// readIndex asks git for the tracked paths, once.
func (t *tree) readIndex(ctx context.Context) error {
	if t.tracked != nil {
		return nil
	}
	names, err := git.At(t.dir).Fields(ctx, "ls-files", "-z")
	t.tracked = make(map[string]bool, len(names))
	t.holding = map[string]bool{}
	for _, name := range names {
		t.tracked[name] = true
		for dir := path.Dir(name); !t.holding[dir]; dir = path.Dir(dir) {
			t.holding[dir] = true
		}
	}
	return err
}

// under reports whether name, or a folder above it, is in set.
func under(set map[string]bool, name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if set[name] {
			return true
		}
	}
	return false
}

// open never waits, as opening a FIFO otherwise would.
func (t *tree) open(name string) (*os.File, error) {
	return t.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
}

func (t *tree) Open(name string) (fs.File, error) {
	if _, err := t.Stat(name); err != nil {
		return nil, err
	}
	return t.open(name)
}

func (t *tree) Stat(name string) (fs.FileInfo, error) {
	name = path.Clean(name)
	if !filepath.IsLocal(name) || isGit(name) || t.folder(path.Dir(name)) != plain {
		return nil, fs.ErrNotExist
	}
	return t.root.Lstat(name)
}

func (t *tree) ReadDir(name string) ([]fs.DirEntry, error) {
	name = path.Clean(name)
	if !filepath.IsLocal(name) || t.folder(name) != plain {
		return nil, nil
	}
	if entries, known := t.listed[name]; known {
		return entries, nil
	}
	dir, err := t.open(name)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	entries, err := dir.ReadDir(-1)
	if err == nil {
		t.listed[name] = entries
	}
	return entries, err
}
