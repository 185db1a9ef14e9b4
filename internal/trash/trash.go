// Package trash removes worktrees so that they can come back.
//
// An entry is a folder under iw/trash in the common git folder. It holds the
// worktree's files and its admin folder, both as they were, and a backup of every
// git object that they name.
//
// A run that changes an entry holds the entry's lock, and writes a journal first. So a journal whose lock
// is free was left by a killed run. Every step can be repeated, which lets the next run finish that work
// or roll it back.
package trash

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
)

// The codes of refusals. After any of these, nothing has changed.
const (
	CodeNotFound    fault.Code = "not_in_trash"
	CodeLocked      fault.Code = "worktree_locked"
	CodeNested      fault.Code = "worktree_nested"
	CodeReplaced    fault.Code = "worktree_replaced"
	CodePathInUse   fault.Code = "path_in_use"
	CodeBranchInUse fault.Code = "branch_in_use"
)

// Trash is one repository's trash.
type Trash struct {
	repo     *git.Repo
	branches branches
	dir      string
	// step is called between any two changes. Tests stop a run there.
	step func(name string)
}

// Of returns the repository's trash. It does no I/O.
func Of(repo *git.Repo) *Trash {
	return &Trash{repo: repo, branches: branches{repo}, dir: filepath.Join(repo.StateDir(), "trash"), step: func(string) {}}
}

// ids lists the entries' folders, oldest first.
func (t *Trash) ids() ([]string, error) {
	found, err := os.ReadDir(t.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var ids []string
	for _, f := range found {
		if _, ok := timeOf(f.Name()); ok && f.IsDir() {
			ids = append(ids, f.Name())
		}
	}
	return ids, err
}

// List gives the entries, newest first. Those that cannot be read are left out
// and named in the error.
func (t *Trash) List() ([]Entry, error) { return t.list(func(string) bool { return true }) }

// Unfinished lists the entries that a run is changing now, or was changing when it was killed.
func (t *Trash) Unfinished() ([]Entry, error) { return t.list(t.journaled) }

func (t *Trash) list(wanted func(id string) bool) ([]Entry, error) {
	ids, err := t.ids()
	var all []Entry
	for _, id := range ids {
		if !wanted(id) {
			continue
		}
		e, found, readErr := t.load(id)
		err = errors.Join(err, readErr)
		if found {
			all = append(all, e)
		}
	}
	slices.SortFunc(all, func(a, b Entry) int { return cmp.Or(b.RemovedAt.Compare(a.RemovedAt), cmp.Compare(b.ID, a.ID)) })
	return all, err
}
