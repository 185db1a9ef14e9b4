package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/iterative-works/iw/internal/paths"
)

// Strays lists the files in a.Dir that are not in a.Commit, or differ from it. It works without the admin
// folder, which a killed git worktree add may have left broken.
func (b Builder) Strays(ctx context.Context, a Addition, withIgnored bool) ([]string, error) {
	if !paths.IsDir(a.Dir) {
		return nil, nil
	}
	index, err := Worktree{Dir: a.Dir, Admin: b.repo.Common}.emptyIndex()
	if err != nil {
		return nil, err
	}
	defer index.discard()
	git := func(args ...string) ([]byte, error) {
		return index.command(append([]string{"-c", "core.sparseCheckout=false"}, args...)...).Output(ctx)
	}
	if _, err := git("read-tree", a.Commit); err != nil {
		return nil, err
	}
	list := []string{"ls-files", "-z", "--others", "--modified"}
	if !withIgnored {
		list = append(list, "--exclude-standard")
	}
	out, err := git(list...)
	return slices.DeleteFunc(splitNUL(string(out)), func(name string) bool {
		info, err := os.Lstat(filepath.Join(a.Dir, name))
		return err != nil || info.Size() == 0
	}), err
}

// StagedOver lists the files of the worktree's index that are not in commit, or differ from it.
func (w Worktree) StagedOver(ctx context.Context, commit string) ([]string, error) {
	if !paths.Exists(filepath.Join(w.Admin, "index")) {
		return nil, nil
	}
	return w.Fields(ctx, "diff-index", "--cached", "--name-only", "-z", "--diff-filter=d", commit, "--")
}

// Unregister undoes as much of Register as was done, once a.Dir is gone.
func (b Builder) Unregister(ctx context.Context, a Addition) error {
	lock, err := b.repo.Lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Release()
	parent := filepath.Join(b.repo.Common, "worktrees")
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		admin := filepath.Join(parent, entry.Name())
		if dir := registeredDir(admin); (dir == a.Dir && !paths.Exists(filepath.Join(admin, "index"))) || (dir == "" && wasNeverFilled(admin)) {
			// Without its gitdir file, git passes over what a kill leaves of it.
			if err := errors.Join(os.RemoveAll(filepath.Join(admin, "gitdir")), os.RemoveAll(admin)); err != nil {
				return err
			}
		}
	}
	return b.takeBackBranch(ctx, a)
}

// takeBackBranch leaves a branch that has moved since, or that another checkout has taken.
func (b Builder) takeBackBranch(ctx context.Context, a Addition) error {
	tip, err := b.repo.Tip(ctx, Heads+a.Branch)
	if err != nil || a.TipBefore(tip) == tip {
		return err
	}
	all, err := b.repo.WorktreesWithMain(ctx)
	if err != nil || slices.ContainsFunc(all, func(w Worktree) bool { return w.Branch == a.Branch }) {
		return err
	}
	if !a.NewBranch {
		_, err := b.repo.Text(ctx, "update-ref", "-m", "iw: take back", Heads+a.Branch, a.Behind, a.Commit)
		return err
	}
	if _, err := b.repo.Text(ctx, "update-ref", "-d", Heads+a.Branch, a.Commit); err != nil {
		return err
	}
	if a.Track != (Upstream{}) {
		_, _ = b.repo.Text(ctx, "config", "--remove-section", "branch."+a.Branch) // fails if it was never written
	}
	return nil
}

// wasNeverFilled reports whether git worktree add was killed before it wrote anything but its own marker
// files into admin.
func wasNeverFilled(admin string) bool {
	entries, err := os.ReadDir(admin)
	return err == nil && !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() != "locked" && e.Name() != "gitdir" })
}

// ClearLocks deletes the lock files that a killed add or checkout of a leaves.
// The caller knows that those processes are gone.
func (b Builder) ClearLocks(a Addition) {
	locks := []string{filepath.Join(b.repo.Common, Heads, a.Branch+".lock")}
	if admin := AdminOf(a.Dir); b.repo.Registers(admin) {
		for _, name := range []string{"HEAD.lock", "ORIG_HEAD.lock", "AUTO_MERGE.lock"} {
			locks = append(locks, filepath.Join(admin, name))
		}
	}
	for _, lock := range locks {
		_ = os.Remove(lock)
	}
}
