package trash

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
)

// Delete destroys an entry for good. One that is being removed or restored is
// left alone, as is one that is gone.
func (t *Trash) Delete(ctx context.Context, id string) error {
	return t.whileClaimed(ctx, id, func(c *Claim) error {
		if c.State == Removing || c.State == Restoring {
			return fault.New(fault.Failed, "%s was kept, because iw was interrupted while %s it", c.Key, c.State).
				WithHint("Run 'iw doctor --fix', then try again")
		}
		return c.Purge(ctx)
	})
}

// Purge destroys the entry for good, in place of Done.
func (c *Claim) Purge(ctx context.Context) error {
	defer c.Release()
	// On a full disk there is no room for a journal until something has gone. A
	// rename needs none, and an entry is never restored from half its files.
	if err := c.begin(journal{State: Deleting}); err != nil {
		freeErr := errors.Join(c.t.junk(c.Files()), c.t.emptyJunk())
		if err := errors.Join(freeErr, c.begin(journal{State: Deleting})); err != nil {
			return err
		}
	}
	if err := errors.Join(erase(c.Files()), erase(c.adminDir()), erase(c.filesIn().junk())); err != nil {
		return fault.New(fault.Failed, "Cannot delete all of %s: %w", c.Key, err).
			WithHint("Delete that yourself, as its owner, then run 'iw trash empty'")
	}
	c.t.step("erased")
	if err := c.unpin(ctx); err != nil {
		return err
	}
	return c.forget()
}

// WorkHeld is the work that deleting the entry would lose: what it was removed with,
// less rebuildable folders, plus the commits that no branch or tag holds by now.
func (t *Trash) WorkHeld(ctx context.Context, e Entry, rebuildable Rebuildable) ([]Item, error) {
	if e.State == Deleting {
		return nil, nil
	}
	items := slices.DeleteFunc(slices.Clone(e.Work), func(i Item) bool {
		return i.Kind == Ignored && slices.Contains(e.Discarded, i.Name) || rebuildable.covers(e.Files(), i)
	})
	commits, err := commitsOffBranches(ctx, t.repo.Common, "", nonEmpty(e.Head, e.Tip)...)
	return withCommits(items, commits), err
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
	commits, err := commitsOffBranches(ctx, t.repo.Common, w.Branch, nonEmpty(tip)...)
	return withCommits(items, commits), err
}

func withCommits(items, commits []Item) []Item {
	known := map[Item]bool{}
	for _, item := range items {
		known[item] = true
	}
	return append(items, slices.DeleteFunc(commits, func(i Item) bool { return known[i] })...)
}

func nonEmpty(words ...string) []string {
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}

// Size adds up the entry's files, as far as they can be read.
func (e Entry) Size() int64 {
	var size int64
	_ = filepath.WalkDir(e.home, func(_ string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			if info, err := d.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}
