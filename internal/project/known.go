package project

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/store"
	"github.com/iterative-works/iw/port"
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

// Known loads each repository that iw has seen, once. The problems are those of
// the ones that are left out.
func Known(ctx context.Context, connect Connect) (projects []*Project, problems []error) {
	roots, err := KnownRoots()
	if err != nil {
		return nil, []error{err}
	}
	for _, root := range roots {
		p, err := Load(ctx, root, connect)
		switch {
		case fault.Is(err, git.CodeNoRepo):
		case err != nil:
			problems = append(problems, fmt.Errorf("%s is left out: %w", root, err))
		case !slices.ContainsFunc(projects, func(other *Project) bool { return other.Repo.Common == p.Repo.Common }):
			projects = append(projects, p)
		}
	}
	return projects, problems
}

// Connect is for loading another project with the same backend as p.
func (p *Project) Connect() Connect {
	return func(string) (port.Backend, Backends, error) { return p.servers.caller, p.servers.Backends, nil }
}
