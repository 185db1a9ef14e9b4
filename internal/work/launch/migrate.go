package launch

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/iterative-works/iw/internal/copyfiles"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project"
)

// MigrateLinks has git ignore the links that an earlier iw made for worktree.link, which
// could be committed. It does so once for each repository that has such a setting.
func MigrateLinks(ctx context.Context, p *project.Project) error {
	done := filepath.Join(p.Repo.StateDir(), "links-migrated")
	if len(p.Config.Worktree.Link) == 0 || paths.Exists(done) || !paths.Exists(p.Repo.StateDir()) {
		return nil
	}
	worktrees, err := p.Repo.Worktrees(ctx)
	if err != nil {
		return err
	}
	wanted, err := copyfiles.Plan(ctx, copyfiles.Options{From: p.Repo.Main, Link: p.Config.Worktree.Link})
	if err != nil {
		return err
	}
	for _, w := range worktrees {
		links := slices.DeleteFunc(slices.Clone(wanted.Linked), func(name string) bool {
			_, err := os.Readlink(filepath.Join(w.Dir, name))
			return err != nil
		})
		if len(links) == 0 {
			continue
		}
		if _, err := w.Exclude(ctx, links); err != nil {
			return err
		}
	}
	return os.WriteFile(done, nil, 0o600)
}
