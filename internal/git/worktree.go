package git

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/iterative-works/iw/internal/paths"
)

// Worktree is one checkout of a repository.
type Worktree struct {
	Dir string
	// Admin is its own git folder.
	Admin string
	// Branch is empty when HEAD is detached, unless a rebase will return to one.
	Branch string
	// Detached is whether HEAD names a commit rather than a branch.
	Detached bool
	Locked   bool
	// LockReason is what was given to git worktree lock.
	LockReason string
	// Missing is set if Dir does not lead to Admin: the folder is gone, something else is there, or the
	// repository has moved. A Seeker can look for it.
	Missing bool
}

// StateDir holds what iw keeps for the worktree, and goes wherever it goes.
func (w Worktree) StateDir() string { return filepath.Join(w.Admin, "iw") }

// Worktrees lists the linked worktrees. It reads the admin folders itself,
// since git worktree list fails while another git adds or removes one.
func (r *Repo) Worktrees(ctx context.Context) ([]Worktree, error) {
	return r.WorktreesBut(ctx, func(string) bool { return false })
}

// WorktreesWithMain is Worktrees followed by the MainWorktree.
func (r *Repo) WorktreesWithMain(ctx context.Context) ([]Worktree, error) {
	all, err := r.Worktrees(ctx)
	if main, ok := r.MainWorktree(ctx); ok {
		all = append(all, main)
	}
	return all, err
}

// WorktreesBut is Worktrees without those for whose admin folder skip returns true, which it does not
// read.
func (r *Repo) WorktreesBut(ctx context.Context, skip func(admin string) bool) ([]Worktree, error) {
	parent := filepath.Join(r.Common, "worktrees")
	entries, err := os.ReadDir(parent)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return skip(parent + "/" + entry.Name()) })
	var heads map[string]string
	if len(entries) > 1 {
		heads = r.listHeads(ctx)
	}
	var all []Worktree
	for _, entry := range entries {
		if w, ok := r.readWorktree(ctx, filepath.Join(parent, entry.Name()), heads); ok {
			all = append(all, w)
		}
	}
	return all, nil
}

// AdminFolders lists those of the linked worktrees in a common git folder, without reading them.
func AdminFolders(common string) []string { return subfolders(filepath.Join(common, "worktrees")) }

// WorktreeAt reads the linked worktree that has this admin folder, if there is one.
func (r *Repo) WorktreeAt(ctx context.Context, admin string) (Worktree, bool) {
	return r.readWorktree(ctx, admin, nil)
}

// Registers reports whether admin is among the repository's admin folders.
func (r *Repo) Registers(admin string) bool {
	return paths.Same(filepath.Dir(admin), filepath.Join(r.Common, "worktrees"))
}

// registeredDir is where git believes an admin folder's worktree to be, or empty.
func registeredDir(admin string) string {
	dotGit := readLine(filepath.Join(admin, "gitdir"))
	if dotGit == "" {
		return ""
	}
	return paths.Real(filepath.Dir(paths.From(admin, dotGit)))
}

// readWorktree reads the worktree of an admin folder. heads has branches that are known already, by
// folder, and may be nil.
func (r *Repo) readWorktree(ctx context.Context, admin string, heads map[string]string) (Worktree, bool) {
	dir := registeredDir(admin)
	if dir == "" {
		return Worktree{}, false
	}
	head, listed := heads[dir]
	if !listed {
		head = r.headBranch(ctx, admin)
	}
	w := describe(dir, admin, head)
	w.Missing = !paths.Same(linkOf(dir), admin) && !paths.Same(AdminOf(dir), admin)
	if lock := filepath.Join(admin, "locked"); paths.Exists(lock) {
		w.Locked = true
		w.LockReason = readLine(lock)
	}
	return w, true
}

// MainWorktree is the checkout at r.Main, if there is one.
func (r *Repo) MainWorktree(ctx context.Context) (Worktree, bool) {
	if r.Main == "" {
		return Worktree{}, false
	}
	admin := r.mainAdmin()
	return describe(r.Main, admin, r.headBranch(ctx, admin)), true
}

// describe makes a Worktree whose HEAD names the branch head, or is detached if head is empty.
func describe(dir, admin, head string) Worktree {
	w := Worktree{Dir: dir, Admin: admin, Branch: head}
	w.Detached = w.Branch == ""
	if w.Detached {
		w.Branch = shortBranch(cmp.Or(
			readLine(filepath.Join(admin, "rebase-merge", "head-name")),
			readLine(filepath.Join(admin, "rebase-apply", "head-name"))))
	}
	return w
}

// IndexLock is the path of the worktree's index.lock, which a running or a killed git has made. It is
// empty if there is none.
func (w Worktree) IndexLock() string {
	if lock := filepath.Join(w.Admin, "index.lock"); paths.Exists(lock) {
		return lock
	}
	return ""
}

// Head is the commit that the worktree is at.
func (w Worktree) Head(ctx context.Context) (string, error) {
	return textOf(ctx, w.Command("rev-parse", "--verify", "HEAD"))
}
