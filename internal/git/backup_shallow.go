package git

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/store"
)

// A shallow clone lists the commits whose parents it never fetched in the file "shallow".
// Git drops a commit from that list when it deletes it, so a backup has a copy of the list.

func shallowList(dir string) []string { return strings.Fields(readLine(filepath.Join(dir, "shallow"))) }

func (b Backup) saveShallowList() error {
	list, err := paths.Read(filepath.Join(b.repo.Common, "shallow"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return store.WriteAtomic(filepath.Join(b.dir, "shallow"), list, 0o600)
}

// restoreShallowList lists again those of the saved commits that git has dropped.
func (b Backup) restoreShallowList(ctx context.Context, savedCommits []string) error {
	listed := shallowList(b.repo.Common)
	for _, id := range shallowList(b.dir) {
		if slices.Contains(listed, id) || !slices.Contains(savedCommits, id) {
			continue
		}
		if rawCommand(b.repo.Common, "cat-file", "-e", id).Run(ctx) == nil {
			continue // its parents have been fetched since
		}
		if err := appendText(filepath.Join(b.repo.Common, "shallow"), id+"\n"); err != nil {
			return err
		}
	}
	return nil
}
