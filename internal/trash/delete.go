package trash

import (
	"context"
	"errors"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
)

// Delete destroys an entry for good. One that is being removed or restored is
// left alone, as is one that is gone.
func (t *Trash) Delete(ctx context.Context, id string) error {
	return t.whileLocked(ctx, id, func(c *LockedEntry) error {
		if c.State == Removing || c.State == Restoring {
			return fault.New(fault.Failed, "%s was kept, because iw was interrupted while %s it", c.Key, c.State).
				WithHint("Run 'iw doctor --fix', then try again")
		}
		return c.Purge(ctx)
	})
}

// Purge deletes the entry for good. Call it instead of Done.
func (c *LockedEntry) Purge(ctx context.Context) error {
	defer c.Release()
	// On a full disk the journal cannot be written until some files are deleted. They are first renamed
	// out of the entry, which needs no space, so that an undo never restores half of them.
	if err := c.begin(journal{State: Deleting}); err != nil {
		freeErr := errors.Join(c.t.junk(c.Files()), c.t.emptyJunk())
		if err := errors.Join(freeErr, c.begin(journal{State: Deleting})); err != nil {
			return err
		}
	}
	if err := errors.Join(Erase(c.Files()), Erase(c.adminDir()), Erase(c.filesIn().junk())); err != nil {
		cure := "Delete that yourself, as its owner"
		if errors.Is(err, errMounted) {
			cure = "Unmount it"
		}
		return fault.New(fault.Failed, "Cannot delete all of %s: %w", c.Key, err).WithHint("%s, then run 'iw trash empty'", cure)
	}
	c.t.step("erased")
	if err := c.dropOldRefs(ctx); err != nil {
		return err
	}
	return c.forget()
}

// Size adds up the entry's files, as far as they can be read.
func (e Entry) Size() int64 {
	size, _ := paths.Size(context.Background(), e.home)
	return size
}
