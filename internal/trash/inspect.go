package trash

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
)

// Inspect finds the work that w holds, whatever git's configuration hides. It
// changes nothing. An ordinary worktree costs one subprocess.
func (t *Trash) Inspect(ctx context.Context, w git.Worktree) (Work, error) {
	head, err := t.repo.HeadCommit(ctx, w)
	if err != nil {
		return Work{}, err
	}
	before := stateOf(w.Admin, head)
	files := checkout{dir: w.Dir, gitDir: w.Admin}
	var plain bool
	items, err := gather(
		func() ([]Item, error) {
			if w.Missing {
				return checkout{dir: w.Admin, gitDir: w.Admin}.staged(ctx, head)
			}
			return files.status(ctx)
		},
		func() ([]Item, error) {
			plain = plainIndex(filepath.Join(w.Admin, "index"), len(head)/2)
			if plain || w.Missing {
				return nil, nil
			}
			return files.hiddenWork(ctx)
		},
		func() ([]Item, error) { return operations(w.Admin), nil },
		func() ([]Item, error) { return worktreeOnlyCommits(ctx, w, head) },
		func() ([]Item, error) { return unpushedModules(ctx, w.Admin) },
	)
	work := Work{Items: items}
	if plain && !has(items, Staged, Conflicted) {
		work.committed = before
	}
	return work, err
}

// gather runs the searches concurrently, and joins their results in the order given.
func gather(searches ...func() ([]Item, error)) ([]Item, error) {
	found := make([][]Item, len(searches))
	errs := make([]error, len(searches))
	var group sync.WaitGroup
	for i, search := range searches {
		group.Go(func() { found[i], errs[i] = search() })
	}
	group.Wait()
	return slices.Concat(found...), errors.Join(errs...)
}

// staged compares the index with the commit head. It needs no files.
func (c checkout) staged(ctx context.Context, head string) ([]Item, error) {
	if !paths.Exists(filepath.Join(c.gitDir, "index")) {
		return nil, nil
	}
	cmd := c.plumbing("ls-files", "-z")
	if head != "" {
		cmd = c.plumbing("diff-index", "--cached", "--name-only", "-z", "--ita-invisible-in-index", head, "--")
	}
	out, err := cmd.Output(ctx)
	return itemsOf(Staged, split(out, 0)), err
}

func operations(admin string) []Item {
	if name := (git.Worktree{Admin: admin}).Operation(); name != "" {
		return []Item{{Operation, name}}
	}
	return nil
}

// worktreeOnlyCommits lists the commits that only a detached HEAD or a per-worktree ref holds.
func worktreeOnlyCommits(ctx context.Context, w git.Worktree, head string) ([]Item, error) {
	var from []string
	if w.Detached && head != "" {
		from = append(from, head)
	}
	if paths.Exists(filepath.Join(w.Admin, "refs", "worktree")) || git.UsesReftable(w.Admin) {
		from = append(from, "--glob=refs/worktree/*")
	}
	return checkout{dir: w.Admin, gitDir: w.Admin}.commitsOffBranches(ctx, "", from...)
}

// commitsOffBranches lists the commits that are reachable from the revisions in from, and from no branch
// or tag. The branch called except counts as deleted.
func (c checkout) commitsOffBranches(ctx context.Context, except string, from ...string) ([]Item, error) {
	if len(from) == 0 {
		return nil, nil
	}
	args := slices.Concat([]string{"rev-list", "--oneline"}, from, []string{"--not", "--tags", "--remotes"})
	if except != "" {
		args = append(args, "--exclude="+except)
	}
	found, err := lines(ctx, c.plumbing(append(args, "--branches", "--")...))
	return itemsOf(Commit, found), err
}
