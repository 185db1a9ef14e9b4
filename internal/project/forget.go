package project

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/history"
	"github.com/iterative-works/iw/internal/store"
)

// Forget deletes what iw has stored outside the worktree about an issue that has been deleted
// for good. It keeps what another issue still uses, and what is known about a branch that stays.
// Call it without the key's lock.
func (p *Project) Forget(ctx context.Context, gone *Checkout) error {
	others, err := p.Checkouts(ctx)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(others, func(c *Checkout) bool { return c.Key == gone.Key }) { // it has been started again
		return nil
	}
	return errors.Join(
		p.forgetCachedReplies(ctx, gone, others),
		// These hold the subjects and the file names of its commits. The next list makes them again.
		os.RemoveAll(filepath.Join(p.Repo.StateDir(), "list.json")),
		os.RemoveAll(filepath.Join(p.Repo.StateDir(), "conflicts.json")),
		forgetVisit(ctx, gone.Dir),
		history.Of(p.Repo).Forget(gone.Key),
		store.RemoveLock(p.KeyLockPath(gone.Key)),
		store.RemoveLock(p.RunLockPath(gone.Key)),
	)
}

// forgetCachedReplies drops what the tracker and the forge have said about the issue.
func (p *Project) forgetCachedReplies(ctx context.Context, gone *Checkout, others []*Checkout) error {
	if known := cache.Read(p.Repo); len(known.Issues)+len(known.Pulls)+len(known.Pushes) == 0 {
		return nil
	}
	branchStays, err := p.Repo.HasRef(ctx, git.Heads+gone.Branch)
	if err != nil {
		return err
	}
	titleInUse := slices.ContainsFunc(others, func(c *Checkout) bool { return c.TrackerKey() == gone.TrackerKey() })
	return cache.Update(ctx, p.Repo, func(known *cache.Cache) {
		if !titleInUse {
			delete(known.Issues, gone.TrackerKey())
		}
		if !branchStays {
			delete(known.Pulls, gone.Branch)
			delete(known.Pushes, gone.Branch)
		}
	})
}

func forgetVisit(ctx context.Context, dir string) error {
	file, err := visitsFile()
	if err != nil || !slices.Contains(visitedDirs(), dir) {
		return nil // without a home folder there are no visits
	}
	return file.Update(ctx, func(v *visits) error {
		v.Dirs = slices.DeleteFunc(v.Dirs, func(other string) bool { return other == dir })
		return nil
	})
}
