package remove

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/teardown"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/port"
)

// allCheckoutDirs lists the folders of this repository, and of every other that iw has seen.
func allCheckoutDirs(ctx context.Context, own *git.Repo) []string {
	var dirs []string
	roots, _ := project.KnownRoots()
	for _, root := range append(roots, own.Root()) {
		dirs = append(dirs, root)
		if repo, err := git.Find(ctx, root); err == nil {
			linked, _ := repo.Worktrees(ctx)
			for _, w := range linked {
				dirs = append(dirs, w.Dir)
			}
		}
	}
	return dirs
}

// sessionsIn finds the process sessions in workspaces that are about to close, so that iw can end them. It
// cannot leave that to the backend: tmux only sends a hangup, and herdr finds a pane's programs through
// its shell, which may have exited by then.
func sessionsIn(ctx context.Context, workspaces ...project.Located) teardown.Sessions {
	if len(workspaces) == 0 {
		return nil
	}
	panes := make([][]port.Pane, len(workspaces))
	var wg sync.WaitGroup
	for i, w := range workspaces {
		panes[i] = slices.Clone(w.Panes)
		for n, pane := range w.Panes {
			if inspector, able := w.Backend.(port.Inspector); able && pane.PID == 0 {
				wg.Go(func() { panes[i][n].PID, _ = inspector.PanePID(ctx, pane.ID) }) // it may have closed
			}
		}
	}
	wg.Wait()
	return teardown.SessionsOf(slices.Concat(panes...))
}

// sessionsLeftBy are those of the workspaces that a killed removal did not get to close.
func sessionsLeftBy(ctx context.Context, p *project.Project, e trash.Entry) teardown.Sessions {
	workspaces := workspacesOf(p, e)
	for n, w := range workspaces {
		// One that cannot be found has no panes, and closing it will say why.
		all, _ := project.Workspaces(ctx, w.Backend)
		workspaces[n].Workspace, _ = port.Resolve(all, w.Ref)
	}
	return sessionsIn(ctx, workspaces...)
}

// takeDownStacks takes down the docker compose stacks of deleted entries, which their removal had only
// stopped. It skips an entry if a later worktree at the same path has taken the containers over, even if
// that is in the trash too.
func takeDownStacks(ctx context.Context, p *project.Project, caller *op.Caller, deleted ...trash.Entry) {
	deleted = slices.DeleteFunc(deleted, func(e trash.Entry) bool { return len(e.Stacks) == 0 || !trash.Vacant(e.Dir) })
	if len(deleted) == 0 {
		return
	}
	kept, err := trash.Of(p.Repo).List()
	if err != nil {
		return
	}
	for _, e := range deleted {
		if !slices.ContainsFunc(kept, func(other trash.Entry) bool { return other.Dir == e.Dir }) {
			worktree := teardown.Worktree{Dir: e.Dir, Caller: caller, Stacks: e.Stacks}
			worktree.TakeDown(ctx)
		}
	}
}

// warnOfLingering names the processes that still run inside the removed folder, which is now in the trash.
func warnOfLingering(caller *op.Caller, sessions teardown.Sessions, formerPaths []string) {
	var names []string
	for _, process := range sessions.Lingering(formerPaths...) {
		names = append(names, fmt.Sprintf("%s (pid %d)", ui.QuoteIfMultiline(process.Program()), process.PID))
	}
	if len(names) > 0 {
		caller.Warn("Still running inside the removed folder, and left alone: %s", ui.FirstFew(names))
	}
}
