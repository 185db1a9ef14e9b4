package trash

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
)

// Backup has the git objects that the entry needs. No ref holds them, so after a git gc
// the entry's commits may be there and nowhere else.
func (t *Trash) Backup(e Entry) git.Backup {
	return t.repo.BackupAt(filepath.Join(e.home, "objects"), e.Branch)
}

// backUp saves every object that the roots lead to.
func (c removal) backUp(ctx context.Context, admin string, r roots, work Work) error {
	head := r.index.head
	ids := slices.Clone(r.named)
	if r.index != work.committed && r.index.size > 0 {
		indexed, err := indexedObjects(ctx, admin, head)
		if err != nil && !has(work.Items, Unknown) {
			return err
		}
		ids = append(ids, indexed...)
	}
	if len(ids) == 0 {
		return nil
	}
	defer c.t.step("objects saved")
	return c.t.Backup(c.Entry).Add(ctx, ids...)
}

// indexedObjects lists what the index names and head's tree lacks: every stage,
// the cached trees, and the record of resolved conflicts.
func indexedObjects(ctx context.Context, admin, head string) ([]string, error) {
	// --single-worktree only bears on the options after it.
	args := []string{"rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--ignore-missing",
		"--single-worktree", "--indexed-objects"}
	if head != "" {
		args = append(args, "--not", head+"^{tree}")
	}
	return lines(ctx, plumbing(admin, append(args, "--")...))
}

// restoreObjects gives the repository back what git gc has deleted of the entry.
func (c restoration) restoreObjects(ctx context.Context) error {
	needed := nonEmpty(c.Head, c.Tip)
	if has(c.Work, Unknown) { // they may have been missing from the start
		needed = nil
	}
	err := c.t.Backup(c.Entry).Restore(ctx, needed...)
	if fault.Is(err, git.CodeHistoryGone) && !c.Missing {
		failed := fault.From(err)
		return failed.WithHint("%s\nOr copy what you need from %s", failed.Hint, c.Files())
	}
	return err
}
