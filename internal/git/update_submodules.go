package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/run"
)

const submoduleFetchDeadline = 2 * time.Minute

// follower returns the submodule at d.Path, and whether it must move with the change. It must if it is checked out
// at the old commit.
func (w Worktree) follower(ctx context.Context, d Delta) (sub Worktree, follows bool) {
	dir := filepath.Join(w.Dir, d.Path)
	if d.Old.Mode != submoduleMode || d.New.Mode != submoduleMode || AdminOf(dir) == "" {
		return sub, false
	}
	sub = At(dir)
	head, _ := sub.Head(ctx)
	return sub, head == d.Old.ID
}

// checkSubmodules fails unless every submodule can follow, at any depth, without touching
// an edit. The worktree of the request lies at prefix in the outermost one.
func (c Combiner) checkSubmodules(ctx context.Context, req UpdateRequest, prefix string, changes []Delta) error {
	for _, d := range changes {
		name := path.Join(prefix, d.Path)
		if req.Worktree.wouldOverwriteSubmodule(d, changes) {
			return fault.New(fault.Failed, "The submodule %s is in the way of what takes its place", name).
				WithHint("Save any work in it, empty it with 'git -C %s submodule deinit %s', and try again", run.Quote(req.Worktree.Dir), run.Quote(d.Path))
		}
		sub, follows := req.Worktree.follower(ctx, d)
		if !follows {
			continue
		}
		if !sub.hasCommit(ctx, d.New.ID) {
			if c.isTrial() {
				continue
			}
			if err := c.repo.fetchForSubmodule(ctx, sub, name, d.New.ID, req.MayFetch); err != nil {
				return err
			}
		}
		inner, err := sub.checkUntouched(ctx, name, d)
		if err != nil {
			return err
		}
		if err := c.checkSubmodules(ctx, UpdateRequest{Worktree: sub, MayFetch: req.MayFetch}, name, inner); err != nil {
			return err
		}
	}
	return nil
}

// wouldOverwriteSubmodule reports whether a file or a folder replaces a submodule that has files. Git would delete those.
func (w Worktree) wouldOverwriteSubmodule(d Delta, changes []Delta) bool {
	if d.Old.Mode != submoduleMode || d.New.Mode == submoduleMode {
		return false
	}
	files, _ := os.ReadDir(filepath.Join(w.Dir, d.Path))
	return len(files) > 0 && slices.ContainsFunc(changes, func(other Delta) bool {
		overlaps := strings.HasPrefix(other.Path+"/", d.Path+"/") || strings.HasPrefix(d.Path, other.Path+"/")
		return overlaps && other.New != (Blob{})
	})
}

// checkUntouched gives the changes within a submodule, or a *Conflict if uncommitted work is in their way.
func (w Worktree) checkUntouched(ctx context.Context, name string, move Delta) ([]Delta, error) {
	changes, err := Combiner{Dir: w.Dir}.Deltas(ctx, move.Old.ID, move.New.ID)
	if err != nil {
		return nil, err
	}
	work, err := w.Fields(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching", "--ignore-submodules=all")
	var inTheWay []string
	for _, entry := range work {
		file := strings.TrimSuffix(entry[len("XY "):], "/")
		if Overlap([]Delta{{Path: file, Old: move.Old, New: move.New}}, changes) {
			inTheWay = append(inTheWay, path.Join(name, file))
		}
	}
	if len(inTheWay) > 0 {
		return nil, &Conflict{inTheWay}
	}
	return changes, err
}

func (w Worktree) hasCommit(ctx context.Context, id string) bool {
	found, _ := Commit(ctx, w.Dir, id)
	return found != ""
}

// fetchForSubmodule gets a commit from the submodule's remote, or from the same submodule of another worktree.
func (r *Repo) fetchForSubmodule(ctx context.Context, sub Worktree, name, commit string, mayFetch bool) error {
	fetch := func(from ...string) bool {
		args := append([]string{"fetch", "--quiet", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules", "--"}, from...)
		return unattended(sub.Command(args...), submoduleFetchDeadline).Run(ctx) == nil && sub.hasCommit(ctx, commit)
	}
	if mayFetch && (fetch() || fetch("origin", commit)) {
		return nil
	}
	others, err := r.Worktrees(ctx)
	for _, other := range append(others, Worktree{Dir: r.Root()}) {
		dir := filepath.Join(other.Dir, name)
		if AdminOf(dir) != "" && At(dir).hasCommit(ctx, commit) && fetch(dir, commit) {
			return nil
		}
	}
	if err := errors.Join(err, ctx.Err()); err != nil {
		return err
	}
	return fault.New(fault.Failed, "The submodule %s has to move to %.12s, and lacks that commit", name, commit).
		WithHint("Get it with 'git -C %s fetch', and try again", run.Quote(sub.Dir))
}

// moveSubmodules moves each changed submodule with a WorktreeUpdate of its own.
func (u *WorktreeUpdate) moveSubmodules(ctx context.Context) error {
	for _, d := range u.Changes {
		if d.Old.Mode != submoduleMode {
			continue
		}
		if err := u.moveSubmodule(ctx, d); err != nil {
			return fmt.Errorf("submodule %s: %w", d.Path, err)
		}
	}
	return nil
}

func (u *WorktreeUpdate) moveSubmodule(ctx context.Context, d Delta) error {
	if err := u.repo.RecoverUpdate(ctx, At(filepath.Join(u.worktree.Dir, d.Path))); err != nil {
		return err
	}
	sub, follows := u.worktree.follower(ctx, d)
	if !follows {
		return nil
	}
	changes, err := sub.checkUntouched(ctx, "", d)
	if err != nil {
		return err
	}
	branch, err := textOrNone(ctx, sub.Command("symbolic-ref", "--quiet", "HEAD"))
	if err != nil {
		return err
	}
	inner := &WorktreeUpdate{repo: u.repo, worktree: sub, updateJournal: updateJournal{
		Leaves: shortBranch(branch), From: d.Old.ID, To: d.New.ID, Reason: u.Reason, Undoable: u.Undoable, Changes: changes,
		Contents: Contents{Files: Trees{Before: d.Old.ID, After: d.New.ID}},
	}}
	// Files that were merely touched would make git refuse.
	if err := (Editor{Worktree: sub}).refreshIndex(ctx, d.Old.ID); err != nil {
		return err
	}
	return inner.Apply(ctx)
}

// reattach puts a submodule back on the branch that it was on, if that is still at the same commit.
func (u *WorktreeUpdate) reattach(ctx context.Context, e Editor, branch string) error {
	if branch == "" {
		return nil
	}
	if tip, err := Commit(ctx, u.worktree.Dir, Heads+branch); err != nil || tip != u.To {
		return err
	}
	return e.finish(ctx, e.command("symbolic-ref", "HEAD", Heads+branch))
}
