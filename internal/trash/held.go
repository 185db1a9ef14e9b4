package trash

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
)

// WorkHeld is the work that deleting the entry would lose: what it was removed with,
// what has been saved in it since, and the commits that no branch or tag holds by
// now. Rebuildable folders do not count.
func (t *Trash) WorkHeld(ctx context.Context, e Entry, current Policy) ([]Item, error) {
	if e.State == Deleting {
		return nil, nil
	}
	var discarded []Item
	for _, name := range e.Discarded {
		discarded = append(discarded, Item{Ignored, name})
	}
	present, lookErr := t.lookAgain(ctx, e)
	items := union(Gained(discarded, e.Work), present)
	items = slices.DeleteFunc(items, func(i Item) bool { return e.discardable(current, i) })
	repo := checkout{dir: t.repo.Common, gitDir: t.repo.Common, backup: new(t.Backup(e))}
	commits, err := repo.commitsOffBranches(ctx, "", nonEmpty(e.Head, e.Tip)...)
	return union(items, commits), errors.Join(lookErr, err)
}

// lookAgain finds the work in the entry's files as they are now, since an editor that was left open keeps
// saving there.
func (t *Trash) lookAgain(ctx context.Context, e Entry) ([]Item, error) {
	if !paths.Exists(e.Files()) || has(e.Work, Unknown) {
		return nil, nil
	}
	if !paths.Exists(e.adminDir()) { // a killed run has it half moved
		return nil, nil
	}
	files := checkout{dir: e.Files(), gitDir: e.adminDir(), entry: &e, common: t.repo.Common, backup: new(t.Backup(e))}
	return gather(
		func() ([]Item, error) {
			// In the trash git cannot resolve HEAD, and reports every file as staged.
			items, err := files.status(ctx)
			return slices.DeleteFunc(items, func(i Item) bool { return i.Kind == Staged }), err
		},
		func() ([]Item, error) {
			if has(e.Work, Conflicted) { // which would be listed twice
				return nil, nil
			}
			return files.staged(ctx, e.Head)
		},
		func() ([]Item, error) {
			if plainIndex(filepath.Join(e.adminDir(), "index"), len(e.Head)/2) {
				return nil, nil
			}
			return files.hiddenWork(ctx)
		},
	)
}

// WouldLose is WorkHeld for a worktree that is yet to be removed.
func (t *Trash) WouldLose(ctx context.Context, w git.Worktree, work Work, deleteBranch bool, rebuildable Rebuildable) ([]Item, error) {
	items := slices.DeleteFunc(slices.Clone(work.Items), func(i Item) bool { return rebuildable.covers(w.Dir, i) })
	if !deleteBranch {
		return items, nil
	}
	tip, err := t.branches.tipOf(ctx, w.Branch)
	if err != nil {
		return items, err
	}
	repo := checkout{dir: t.repo.Common, gitDir: t.repo.Common}
	commits, err := repo.commitsOffBranches(ctx, w.Branch, nonEmpty(tip)...)
	return union(items, commits), err
}

// Gained lists the items that are in now and not in before.
func Gained(before, now []Item) []Item {
	known := make(map[Item]bool, len(before))
	for _, item := range before {
		known[item] = true
	}
	return slices.DeleteFunc(slices.Clone(now), func(i Item) bool { return known[i] })
}

func union(items, more []Item) []Item { return append(items, Gained(items, more)...) }

func nonEmpty(words ...string) []string {
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}
