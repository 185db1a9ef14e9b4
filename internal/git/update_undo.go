package git

import (
	"context"
	"os"
	"slices"
	"time"
)

// restoreOriginals is for an update that undoes the previous one. It puts back the exact bytes and mode of the
// files that were saved then, because a checkout loses mixed line endings, and whatever a filter strips.
func (u *WorktreeUpdate) restoreOriginals(ctx context.Context, e Editor, earlier updateJournal) error {
	previous := u.worktree.savedBefore()
	original := map[string]Blob{}
	for _, d := range earlier.Changes {
		original[d.Path] = d.Old
	}
	var restored []string
	for _, d := range u.Changes {
		if original[d.Path] != d.New || !previous.has(d.Path) || previous.isIntact(d.Path) {
			continue
		}
		if state, _ := u.stateOf(ctx, d); state == foreign {
			continue
		}
		if err := u.worktree.removeWritten(d); err != nil {
			return err
		}
		if err := keepAs(previous.saved(d.Path), previous.live(d.Path)); err != nil {
			return err
		}
		_ = os.Chtimes(previous.live(d.Path), time.Time{}, time.Now()) // so that a build notices
		restored = append(restored, d.Path)
	}
	if len(restored) == 0 {
		return nil
	}
	// Git calls a file modified if its size differs from the index's, until it is added again.
	var unstaged []string
	if u.MergesEdits() {
		var err error
		if unstaged, err = (Combiner{Dir: u.worktree.Dir}).changed(ctx, u.Index.After, u.Files.After); err != nil {
			return err
		}
	}
	return e.feed(ctx, slices.DeleteFunc(restored, func(name string) bool { return slices.Contains(unstaged, name) }), "update-index", "-z", "--stdin")
}
