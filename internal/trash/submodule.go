package trash

import (
	"context"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/iterative-works/iw/internal/paths"
)

func isGitDir(dir string) bool {
	return paths.Exists(filepath.Join(dir, "HEAD")) &&
		(paths.IsDir(filepath.Join(dir, "objects")) || paths.Exists(filepath.Join(dir, "commondir")))
}

// modulesIn lists the submodules' repositories, which a linked worktree keeps in
// its admin folder, checked out or not. The paths start from there.
func modulesIn(admin string) []string {
	var found []string
	_ = filepath.WalkDir(filepath.Join(admin, "modules"), func(path string, d fs.DirEntry, err error) error {
		if err != nil || !d.IsDir() || !isGitDir(path) {
			return nil // most worktrees have no such folder
		}
		rel := strings.TrimPrefix(path, admin+"/")
		found = append(found, rel)
		for _, inner := range modulesIn(path) {
			found = append(found, filepath.Join(rel, inner))
		}
		return fs.SkipDir
	})
	return found
}

func unpushedModules(ctx context.Context, admin string) ([]Item, error) {
	var items []Item
	for _, module := range modulesIn(admin) {
		name := strings.ReplaceAll("/"+module, "/modules/", "/")[1:]
		only, err := unpushed(ctx, filepath.Join(admin, module), name)
		if err != nil {
			return nil, err
		}
		items = append(items, only...)
	}
	return items, nil
}

// unpushed reports a submodule that has commits which its remotes lack. It ignores tags, because a clone
// cannot tell its own tags from its remote's.
func unpushed(ctx context.Context, gitDir, name string) ([]Item, error) {
	found, err := lines(ctx, plumbing(gitDir, "rev-list", "--max-count=1", "--exclude=refs/tags/*", "--all", "--not", "--remotes"))
	if len(found) == 0 {
		return nil, err
	}
	return []Item{{Submodule, name}}, err
}
