package git

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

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
	// Missing is whether Dir no longer holds this worktree: it is gone, or
	// something else is there.
	Missing bool
}

// StateDir holds what iw keeps for the worktree, and goes wherever it goes.
func (w Worktree) StateDir() string { return filepath.Join(w.Admin, "iw") }

// Worktrees lists the linked worktrees. It reads the admin folders itself,
// since git worktree list fails while another git adds or removes one.
func (r *Repo) Worktrees(ctx context.Context) ([]Worktree, error) {
	parent := filepath.Join(r.Common, "worktrees")
	entries, err := os.ReadDir(parent)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var all []Worktree
	for _, entry := range entries {
		if w, ok := r.WorktreeAt(ctx, filepath.Join(parent, entry.Name())); ok {
			all = append(all, w)
		}
	}
	return all, nil
}

// WorktreeAt reads the linked worktree that has this admin folder, if there is one.
func (r *Repo) WorktreeAt(ctx context.Context, admin string) (Worktree, bool) {
	dotGit := readLine(filepath.Join(admin, "gitdir"))
	if dotGit == "" {
		return Worktree{}, false
	}
	w := r.describe(ctx, paths.Real(filepath.Dir(paths.From(admin, dotGit))), admin)
	// The usual text settles it without resolving any link.
	w.Missing = readLine(filepath.Join(w.Dir, ".git")) != "gitdir: "+admin && AdminOf(w.Dir) != admin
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
	return r.describe(ctx, r.Main, r.mainAdmin()), true
}

func (r *Repo) describe(ctx context.Context, dir, admin string) Worktree {
	w := Worktree{Dir: dir, Admin: admin, Branch: r.headBranch(ctx, admin)}
	w.Detached = w.Branch == ""
	if w.Detached {
		w.Branch = shortBranch(cmp.Or(
			readLine(filepath.Join(admin, "rebase-merge", "head-name")),
			readLine(filepath.Join(admin, "rebase-apply", "head-name"))))
	}
	return w
}
