package git

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/store"
)

// CodeNoRepo is a folder outside any repository.
const CodeNoRepo fault.Code = "not_a_repository"

// Repo is a repository with all its worktrees. Paths have their links resolved.
type Repo struct {
	// Common is the git folder that all worktrees share.
	Common string
	// Main is the main checkout. In a bare layout it is the default branch's
	// worktree, or empty if that has none. See also CheckMainKnown.
	Main string
	// Here is the worktree in which the search began, spelled as git has it, or empty.
	Here string
	Bare bool

	// linkedMain is the admin folder of Main, in a bare layout.
	linkedMain string

	configOnce sync.Once
	config     Config
	configErr  error
}

// Find locates the repository that dir belongs to. An inherited GIT_DIR plays no part.
func Find(ctx context.Context, dir string) (*Repo, error) {
	top, admin := locate(paths.Real(dir))
	switch {
	case admin != "":
		return open(ctx, top, admin)
	case top != "":
		return findFromStranded(ctx, top)
	}
	return nil, fault.New(CodeNoRepo, "Not in a git repository: %s", dir).
		WithHint("Go to a checkout, name one with -C, or run 'git init'")
}

// open is the repository of the worktree top, whose git folder is admin.
func open(ctx context.Context, top, admin string) (*Repo, error) {
	r := &Repo{Common: commonOf(admin), Here: top}
	registered := registeredDir(admin)
	if admin == r.Common {
		r.Common = knownSpelling(r.Common)
		admin = r.Common
		registered = filepath.Dir(r.Common)
	}
	if paths.Same(registered, top) {
		r.Here = registered
	}
	if err := r.checkOwner(ctx); err != nil {
		return nil, err
	}
	return r, r.mainSearch().findMain(ctx, admin)
}

// CommonDirOf is the common git folder of the repository that holds dir, or empty.
func CommonDirOf(dir string) string {
	if _, admin := locate(dir); admin != "" {
		return commonOf(admin)
	}
	return ""
}

// TopOf is the top folder of the worktree that holds dir, or empty.
func TopOf(dir string) string {
	top, _ := locate(dir)
	return top
}

// locate walks up from dir to the top of a worktree, and returns that with its git folder. top is empty
// inside a git folder, and admin is empty if the worktree's git folder is missing.
func locate(dir string) (top, admin string) {
	for {
		if admin := AdminOf(dir); admin != "" && paths.Exists(filepath.Join(admin, "HEAD")) {
			return dir, admin
		}
		if linkOf(dir) != "" {
			return dir, ""
		}
		if isGitFolder(dir) {
			return "", dir
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", ""
		}
		dir = parent
	}
}

func isGitFolder(dir string) bool {
	return paths.Exists(filepath.Join(dir, "HEAD")) && paths.IsDir(filepath.Join(dir, "objects")) && paths.IsDir(filepath.Join(dir, "refs"))
}

// AdminOf is the git folder that dir/.git is or points to, or empty.
func AdminOf(dir string) string {
	dotGit := filepath.Join(dir, ".git")
	switch info, err := os.Stat(dotGit); {
	case err != nil:
	case info.IsDir():
		return paths.Real(dotGit)
	case info.Mode().IsRegular():
		if target := linkOf(dir); target != "" {
			return paths.Real(target)
		}
	}
	return ""
}

func commonOf(admin string) string {
	if common := readLine(filepath.Join(admin, "commondir")); common != "" {
		return paths.Real(paths.From(admin, common))
	}
	return admin
}

// readLine is the text of one of git's one-line files, or empty.
func readLine(path string) string {
	data, _ := paths.Read(path)
	return strings.TrimRight(string(data), "\r\n")
}

// Root is the folder that relative worktree paths start from, and in which
// commands about the whole repository run.
func (r *Repo) Root() string { return cmp.Or(r.Main, r.Common) }

// HereOrRoot is the worktree that iw runs in, or else Root. Its HEAD is the one that the user means by
// "HEAD".
func (r *Repo) HereOrRoot() string { return cmp.Or(r.Here, r.Root()) }

// Name is what the project is called without configuration.
func (r *Repo) Name() string {
	if r.Main != "" && !r.Bare {
		return filepath.Base(r.Main)
	}
	if base := filepath.Base(r.Common); !strings.HasPrefix(base, ".") {
		return strings.TrimSuffix(base, ".git")
	}
	return filepath.Base(filepath.Dir(r.Common))
}

// StateDir holds what iw keeps for the repository.
func (r *Repo) StateDir() string { return filepath.Join(r.Common, "iw") }

// Lock is held while worktrees are registered or unregistered and while the
// repository's config is written, which git cannot do in parallel.
func (r *Repo) Lock(ctx context.Context) (*store.Lock, error) {
	return store.Acquire(ctx, filepath.Join(r.StateDir(), "lock"))
}
