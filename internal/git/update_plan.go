package git

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// EditConflict is uncommitted work that cannot stay on top of another commit.
type EditConflict struct{ Conflict }

// Trees are a state before an update and after it.
type Trees struct {
	Before string `json:"before"`
	After  string `json:"after"`
}

func (t Trees) reversed() Trees { return Trees{Before: t.After, After: t.Before} }

// Contents are what a worktree holds before an update and after it.
type Contents struct {
	// Files are the two commits, unless there are edits to merge. Then they are trees
	// with those edits, and Index has the trees of what is staged.
	Files Trees `json:"files"`
	Index Trees `json:"index,omitzero"`
}

// MergesEdits is false if the user has touched none of the files that change.
func (c Contents) MergesEdits() bool { return c.Index != (Trees{}) }

// Trees lists the trees that no commit holds, which must be protected from git gc.
func (c Contents) Trees() []string {
	if !c.MergesEdits() {
		return nil
	}
	return []string{c.Files.Before, c.Files.After, c.Index.Before, c.Index.After}
}

func (c Contents) staged() Trees {
	if c.MergesEdits() {
		return c.Index
	}
	return c.Files
}

// UpdateRequest is a worktree that is at the commit From, and is wanted at To.
type UpdateRequest struct {
	Worktree Worktree
	// From is empty for a branch that has no commits yet.
	From, To string
	// Reason goes into the reflog.
	Reason string
	// Undoable keeps the files that are replaced until the next update.
	Undoable bool
	// Undoes are the contents of the update that this one takes back, if any.
	Undoes Contents
	// MayFetch allows asking a submodule's remote for its new commit.
	MayFetch bool
}

// WorktreeUpdate takes a worktree's branch, index, files and submodules to another commit,
// with what is staged still staged and what is not still not. It is the one way in which
// sync, its undo and merge move files. Planning it only adds objects. The caller calls Close.
type WorktreeUpdate struct {
	updateJournal
	repo     *Repo
	worktree Worktree
	// snapshot is an index that holds Files.Before. It lets git notice a later edit.
	snapshot *scratchIndex
}

// Close deletes the update's temporary files.
func (u *WorktreeUpdate) Close() {
	if u.snapshot != nil {
		u.snapshot.discard()
	}
}

// PlanUpdate fails with an *EditConflict if uncommitted or ignored files are in the way.
// A killed update of the worktree must have been recovered first.
func (c Combiner) PlanUpdate(ctx context.Context, req UpdateRequest) (*WorktreeUpdate, error) {
	u, err := c.planFiles(ctx, req)
	// A submodule that is in the way also looks like untracked files, which would call for the wrong remedy.
	err = cmp.Or(c.checkSubmodules(ctx, req, "", u.Changes), err)
	if err == nil {
		return u, nil
	}
	u.Close()
	if conflict, ok := errors.AsType[*Conflict](err); ok {
		return nil, &EditConflict{*conflict}
	}
	return nil, err
}

// planFiles always returns an update, which the caller must Close even after an error.
func (c Combiner) planFiles(ctx context.Context, req UpdateRequest) (u *WorktreeUpdate, err error) {
	w := req.Worktree
	u = &WorktreeUpdate{repo: c.repo, worktree: w, updateJournal: updateJournal{
		Branch: w.Branch, From: req.From, To: req.To, Reason: req.Reason, Undoable: req.Undoable,
	}}
	if req.From == "" {
		if req.From, err = c.text(ctx, "hash-object", "-t", "tree", os.DevNull); err != nil {
			return u, err
		}
	}
	u.Files = Trees{Before: req.From, After: req.To}
	if u.Changes, err = c.Deltas(ctx, req.From, req.To); err != nil {
		return u, err
	}
	if !c.hasTrees(ctx, req.Undoes.Trees()) { // version 1 of sync.json did not keep them from git gc
		req.Undoes = Contents{}
	}
	touched, err := w.touchesAny(ctx, req.From, u.Changes)
	if err != nil || (!touched && !req.Undoes.MergesEdits()) {
		return u, err
	}
	if u.snapshot, err = c.copyIndexOf(w); err != nil {
		return u, err
	}
	if u.Contents, err = c.mergeEdits(ctx, u.snapshot, req); err != nil {
		return u, err
	}
	u.Changes, err = c.Deltas(ctx, u.Files.Before, u.Files.After)
	return u, err
}

func (c Combiner) hasTrees(ctx context.Context, trees []string) bool {
	args := []string{"rev-list", "--quiet", "--objects", "--missing=allow-promisor"}
	for _, tree := range trees {
		args = append(args, tree+"^{tree}") // with --missing, a newer git passes over a plain id that it lacks
	}
	return len(trees) == 0 || c.command(args...).Run(ctx) == nil
}

// touchesAny reports whether one of the changed paths is staged, looks edited, or is taken by an untracked file.
// It reads no file's content.
func (w Worktree) touchesAny(ctx context.Context, head string, changes []Delta) (bool, error) {
	names, err := w.Fields(ctx, "-c", "core.preloadIndex=false", "diff-index", "-z", "--name-only", "--no-renames", "--ignore-submodules=dirty", head, "--")
	slices.Sort(names)
	changes = w.withoutRespelled(changes)
	return slices.ContainsFunc(changes, func(d Delta) bool {
		_, edited := slices.BinarySearch(names, d.Path)
		return edited || (d.Old == (Blob{}) && w.occupant(d.Path) != "")
	}), err
}

// withoutRespelled leaves out each new path that differs only in case from a deleted one, on a
// disk that takes the two for one file. What lies at such a path is the old file, and is not in the way.
func (w Worktree) withoutRespelled(changes []Delta) []Delta {
	deleted := map[string]string{}
	for _, d := range changes {
		if d.New == (Blob{}) {
			deleted[strings.ToLower(d.Path)] = d.Path
		}
	}
	return slices.DeleteFunc(slices.Clone(changes), func(d Delta) bool {
		old, found := deleted[strings.ToLower(d.Path)]
		if !found || d.Old != (Blob{}) {
			return false
		}
		before, errBefore := os.Lstat(filepath.Join(w.Dir, old))
		after, errAfter := os.Lstat(filepath.Join(w.Dir, d.Path))
		return errBefore == nil && errAfter == nil && os.SameFile(before, after)
	})
}

// occupant is what would have to go for a file to be written at name: that very
// path, or a file where one of its folders belongs. It is empty if there is none.
func (w Worktree) occupant(name string) string {
	for part := name; part != "."; part = filepath.Dir(part) {
		if info, err := os.Lstat(filepath.Join(w.Dir, part)); err == nil && (part == name || !info.IsDir()) {
			return part
		}
	}
	return ""
}

// mergeEdits merges twice: what is staged with the new commit, and the files with the result.
// An undo reverses what the earlier update did to each, and so brings back an edit that the new commit had too.
func (c Combiner) mergeEdits(ctx context.Context, snapshot *scratchIndex, req UpdateRequest) (contents Contents, err error) {
	indexChange := Trees{Before: req.From, After: req.To}
	if req.Undoes.MergesEdits() {
		indexChange = req.Undoes.Index.reversed()
	}
	if contents.Index.Before, err = textOf(ctx, snapshot.command("write-tree")); err != nil {
		return contents, err
	}
	if contents.Index.After, err = c.applyChange(ctx, indexChange, contents.Index.Before); err != nil {
		return contents, err
	}
	affected, err := c.Deltas(ctx, contents.Index.Before, contents.Index.After)
	if err != nil {
		return contents, err
	}
	filesChange := contents.Index
	if req.Undoes.MergesEdits() {
		filesChange = req.Undoes.Files.reversed()
		more, err := c.Deltas(ctx, filesChange.Before, filesChange.After)
		if err != nil {
			return contents, err
		}
		affected = append(affected, more...)
	}
	if contents.Files.Before, err = snapshot.takeFiles(ctx, req.Worktree.withoutRespelled(affected)); err != nil {
		return contents, err
	}
	contents.Files.After, err = c.applyChange(ctx, filesChange, contents.Files.Before)
	return contents, err
}
