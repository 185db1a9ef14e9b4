package git

import (
	"context"
	"os"
	"path/filepath"
)

// Relocated looks for a Missing worktree that was moved without git: at r.Here,
// beside its old place, and beside the main checkout. It is empty if none is found.
func (r *Repo) Relocated(w Worktree) string {
	if r.Here != "" && AdminOf(r.Here) == w.Admin {
		return r.Here
	}
	for _, parent := range []string{filepath.Dir(w.Dir), filepath.Dir(r.Root())} {
		entries, _ := os.ReadDir(parent)
		for _, entry := range entries {
			if dir := filepath.Join(parent, entry.Name()); entry.IsDir() && AdminOf(dir) == w.Admin {
				return dir
			}
		}
	}
	return ""
}

// Repair tells git that a worktree is now at dir.
func (r *Repo) Repair(ctx context.Context, dir string) error {
	lock, err := r.Lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Release()
	_, err = r.Text(ctx, "worktree", "repair", "--", dir)
	return err
}
