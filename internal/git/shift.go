package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
)

// EditConflict is uncommitted work that cannot stay on top of another commit.
type EditConflict struct{ Conflict }

// Trees are a state before a shift and after it.
type Trees struct {
	Before string `json:"before"`
	After  string `json:"after"`
}

// Shift takes a worktree's files and index from one commit to another, with what is
// staged still staged and what is not still not. Planning it only adds objects.
type Shift struct {
	// Files are the two commits, unless there are edits to merge. Then they are trees
	// with those edits, and Index has the trees of what is staged.
	Files Trees `json:"files"`
	Index Trees `json:"index,omitzero"`

	// snapshot is an index that holds Files.Before. It lets git notice a later edit.
	snapshot *scratchIndex
}

// MergesEdits is false if the worktree has touched none of the files that change.
func (s *Shift) MergesEdits() bool { return s.Index != (Trees{}) }

// Close deletes the shift's temporary files.
func (s *Shift) Close() {
	if s.snapshot != nil {
		s.snapshot.discard()
	}
}

// ShiftRequest is a worktree that is at the commit From, and is wanted at To.
type ShiftRequest struct {
	Worktree Worktree
	From, To string
	// Deltas are those between the two, or nil if they are not known.
	Deltas []Delta
	// Killed is an earlier attempt, of which any part may have been done.
	Killed Shift
}

// PlanShift fails with an *EditConflict if uncommitted or ignored files are in the way.
func (c Combiner) PlanShift(ctx context.Context, req ShiftRequest) (shift *Shift, err error) {
	if req.Deltas == nil {
		if req.Deltas, err = c.Deltas(ctx, req.From, req.To); err != nil {
			return nil, err
		}
	}
	edited, err := req.Worktree.mayDiffer(ctx, req.From)
	if err != nil {
		return nil, err
	}
	touched := slices.ContainsFunc(req.Deltas, func(d Delta) bool {
		return edited[d.Path] || d.Old == (Blob{}) && req.Worktree.occupant(d.Path) != ""
	})
	shift = &Shift{Files: Trees{Before: req.From, After: req.To}}
	if !touched {
		return shift, nil
	}
	if shift.snapshot, err = c.copyIndexOf(req.Worktree); err == nil {
		err = c.mergeEdits(ctx, shift, req)
	}
	if err == nil {
		return shift, nil
	}
	shift.Close()
	if conflict, ok := errors.AsType[*Conflict](err); ok {
		return nil, &EditConflict{*conflict}
	}
	return nil, err
}

// mayDiffer has the tracked files that are staged, or that look edited. It reads none of them.
func (w Worktree) mayDiffer(ctx context.Context, head string) (map[string]bool, error) {
	names, err := w.Fields(ctx, "-c", "core.preloadIndex=false", "diff-index", "-z", "--name-only", "--no-renames", "--ignore-submodules=all", head, "--")
	set := map[string]bool{}
	for _, name := range names {
		set[name] = true
	}
	return set, err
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
func (c Combiner) mergeEdits(ctx context.Context, s *Shift, req ShiftRequest) (err error) {
	if s.Index.Before, err = textOf(ctx, s.snapshot.command("write-tree")); err != nil {
		return err
	}
	if s.Index, err = c.shifted(ctx, s.Index.Before, Trees{Before: req.From, After: req.To}, req.Killed.Index); err != nil {
		return err
	}
	deltas, err := c.Deltas(ctx, s.Index.Before, s.Index.After)
	if err != nil {
		return err
	}
	files, err := s.snapshot.takeFiles(ctx, deltas)
	if err != nil {
		return err
	}
	s.Files, err = c.shifted(ctx, files, s.Index, req.Killed.Files)
	return err
}

// shifted applies a change to tree, unless a killed attempt has.
func (c Combiner) shifted(ctx context.Context, tree string, change, killed Trees) (Trees, error) {
	if tree == killed.After {
		return Trees{Before: tree, After: tree}, nil
	}
	after, err := c.mergeTrees(ctx, change.Before, change.After, tree)
	return Trees{Before: tree, After: after}, err
}

// Apply moves the files, and then the index. Git refuses, before it writes any, a file
// that has been edited since the plan. Close is still up to the caller.
func (e Editor) Apply(ctx context.Context, s *Shift) error {
	readTree := func(mode string, t Trees) []string {
		return []string{"read-tree", "-m", mode, "--no-recurse-submodules", t.Before, t.After}
	}
	if !s.MergesEdits() {
		return e.finish(ctx, e.command(readTree("-u", s.Files)...))
	}
	if err := e.finish(ctx, s.snapshot.command(readTree("-u", s.Files)...)); err != nil {
		return err
	}
	if err := e.finish(ctx, e.command(readTree("-i", s.Index)...)); err != nil {
		return err
	}
	// This changes no file, but marks the new entries that lie outside a sparse checkout.
	if paths.Exists(filepath.Join(e.Worktree.Admin, "info", "sparse-checkout")) {
		if err := e.finish(ctx, e.command(readTree("-u", Trees{Before: s.Index.After, After: s.Index.After})...)); err != nil {
			return err
		}
	}
	return e.finish(ctx, e.command("update-index", "-q", "--ignore-submodules", "--refresh"))
}

// Mend writes the files that a git which died during the shift has left empty or
// missing. It overwrites no file that has content.
func (e Editor) Mend(ctx context.Context, killed Shift) error {
	w := e.Worktree
	c := Combiner{Dir: w.Dir}
	deltas, err := c.Deltas(ctx, killed.Files.Before, killed.Files.After)
	if run.ExitCode(err) > 0 {
		return nil // git has collected the trees, so there is nothing to mend from
	}
	if err != nil {
		return err
	}
	edited, err := w.mayDiffer(ctx, "HEAD")
	if err != nil {
		return err
	}
	var broken []string
	for _, d := range deltas {
		info, err := os.Lstat(filepath.Join(w.Dir, d.Path))
		missing := errors.Is(err, os.ErrNotExist) && d.Old != (Blob{}) && edited[d.Path]
		empty := err == nil && info.Mode().IsRegular() && info.Size() == 0 && (d.Old == (Blob{}) || edited[d.Path])
		if d.New != (Blob{}) && (missing || empty) {
			broken = append(broken, d.Path)
		}
	}
	if len(broken) == 0 {
		return nil
	}
	index, err := c.copyIndexOf(w)
	if err != nil {
		return err
	}
	defer index.discard()
	if err := index.command("read-tree", killed.Files.After).Run(ctx); err != nil {
		return err
	}
	return e.finish(ctx, index.command(append([]string{"checkout-index", "--force", "--"}, broken...)...))
}
