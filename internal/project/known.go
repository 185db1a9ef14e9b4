package project

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/store"
)

// knownRepos are the repositories that iw has seen, each by a folder from which
// Load finds it.
type knownRepos struct {
	Roots []string `json:"roots"`
}

func knownFile() (store.File[knownRepos], error) {
	dir, err := store.StateDir()
	return store.File[knownRepos]{Path: filepath.Join(dir, "repositories.json"), Version: 1}, err
}

// Remember adds a repository to those that --all covers. It is a convenience,
// so a state folder that cannot be written fails no command.
func Remember(ctx context.Context, repo *git.Repo) {
	file, err := knownFile()
	if err != nil {
		return
	}
	if known, _, err := file.Read(); err != nil || slices.Contains(known.Roots, repo.Root()) {
		return
	}
	_ = file.Update(ctx, func(known *knownRepos) error {
		known.Roots = append(known.Roots, repo.Root())
		slices.Sort(known.Roots)
		known.Roots = slices.Compact(known.Roots)
		return nil
	})
}

// KnownRoots lists a folder of each repository that iw has seen and that is still there.
func KnownRoots() ([]string, error) {
	file, err := knownFile()
	if err != nil {
		return nil, err
	}
	known, _, err := file.Read()
	return slices.DeleteFunc(known.Roots, func(root string) bool { return !paths.IsDir(root) }), err
}
