package launch

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/iterative-works/iw/internal/copyfiles"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
)

// warnOfGitSettings says where git will not work in a new worktree as it does in the main checkout.
func (l *Launch) warnOfGitSettings(ctx context.Context) {
	c := l.Checkout
	repo := l.project.Repo
	if repo.SharesWorkTree(ctx) {
		l.caller.Warn("core.worktree is shared, so git in %s will act on the main checkout's files. To fix that, run in the main checkout: "+
			"git config --unset core.worktree && git config --worktree core.worktree %s", filepath.Base(c.Dir), run.Quote(repo.Main))
	}
	if folder := repo.Hooks().HooksLeftBehind(ctx, c.Dir); folder != "" && !l.setupMakes(ctx, folder) {
		l.caller.Warn("Commits in %s will skip git's hooks, since core.hooksPath is %s and it has no such folder. %s",
			filepath.Base(c.Dir), folder, HooksCure(folder))
	}
}

// HooksCure is the advice for worktrees that lack the folder which a relative core.hooksPath names.
func HooksCure(folder string) string {
	return "Install them in hooks.setup (for husky: npx husky), or add " + folder + " to worktree.copy"
}

// setupMakes guesses whether setup will create the folder: it will if there is a setup to run, and another
// worktree has the folder.
func (l *Launch) setupMakes(ctx context.Context, folder string) bool {
	if l.options.NoHooks || len(l.project.Config.Hooks.Setup) == 0 {
		return false
	}
	all, _ := l.project.Checkouts(ctx)
	return slices.ContainsFunc(all, func(c *project.Checkout) bool { return !c.IsMain && paths.IsDir(filepath.Join(c.Dir, folder)) })
}

// warnOfLackingFiles is for a worktree that is about to be set up again. It has had its
// files once, and they are not added a second time: it may lack them on purpose.
func (l *Launch) warnOfLackingFiles(ctx context.Context) {
	c := l.Checkout
	if l.options.NoHooks || c.IsMain || l.project.Repo.Main == "" {
		return
	}
	files, _ := copyfiles.Plan(ctx, l.copyOptions())
	if lacking := slices.Concat(files.Copied, files.Linked); len(lacking) > 0 {
		l.caller.Warn("%s lacks files that a new worktree would get, and setup may need them: %s. Copy them from %s",
			c.Key, ui.FirstFew(lacking), l.project.Repo.Main)
	}
}
