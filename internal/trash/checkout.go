package trash

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
)

// checkout is a work tree with its git folder: a worktree's or a submodule's, in
// its place or in the trash.
type checkout struct {
	dir, gitDir string
	// entry is set in the trash, where the links between the two lead nowhere.
	entry *Entry
	// common is set where gitDir does not lead to the repository either.
	common string
	// backup is set where the repository may have lost objects that git needs.
	backup *git.Backup
}

// git is a git command in the checkout. It uses no file system monitor, which could answer from stale
// data, or keep running in a folder that is about to be moved.
func (c checkout) git(args ...string) run.Cmd {
	cmd := git.Worktree{Dir: c.dir, Admin: c.gitDir}.Command(append([]string{"-c", "core.fsmonitor=false"}, args...)...)
	if c.common != "" {
		cmd.Env = run.With(cmd.Env, "GIT_COMMON_DIR="+c.common)
	}
	if c.backup != nil {
		cmd = c.backup.Reading(cmd)
	}
	return cmd
}

// plumbing is git that sees objects as they are stored, fetches none, and starts no hook.
func (c checkout) plumbing(args ...string) run.Cmd {
	cmd := c.git(git.WithoutHooks(args...)...)
	cmd.Env = run.With(cmd.Env, "GIT_NO_REPLACE_OBJECTS=1", "GIT_NO_LAZY_FETCH=1")
	return cmd
}

// plumbing is checkout.plumbing for commands that need only a git folder.
func plumbing(gitDir string, args ...string) run.Cmd {
	return checkout{dir: gitDir, gitDir: gitDir}.plumbing(args...)
}

// submodule finds the submodule at the path name, and reports whether it is checked out.
func (c checkout) submodule(name string) (checkout, bool) {
	sub := checkout{dir: filepath.Join(c.dir, name), entry: c.entry}
	if info, err := os.Lstat(sub.dir); err != nil || !info.IsDir() {
		return sub, false
	}
	sub.gitDir = git.AdminOf(sub.dir)
	if c.entry != nil {
		if trashed, ok := c.entry.moduleOf(sub.dir); ok {
			sub.gitDir = trashed
		}
	}
	return sub, sub.gitDir != "" && isGitDir(sub.gitDir)
}

// moduleOf follows the .git file of a trashed submodule into the entry's admin folder.
func (e Entry) moduleOf(dir string) (gitDir string, ok bool) {
	pointer, ok := strings.CutPrefix(firstLine(filepath.Join(dir, ".git")), "gitdir: ")
	formerDir := e.Dir + strings.TrimPrefix(dir, e.Files())
	module, err := filepath.Rel(filepath.Join(e.Repo, "worktrees", e.Admin), paths.From(formerDir, pointer))
	return filepath.Join(e.adminDir(), module), ok && err == nil && filepath.IsLocal(module)
}
