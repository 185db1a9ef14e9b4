package work

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/teardown"
	"github.com/iterative-works/iw/port"
)

// builtin is the teardown of build tools, if it is on and there is a folder for it.
func (r *removal) builtin() (teardown.Worktree, bool) {
	return teardown.Worktree{Dir: r.issue.Dir, Others: r.checkouts, UI: r.UI}, r.Config.BuiltinCleanup && !r.issue.Missing
}

// checkouts lists those of this repository, and of every other that iw has seen.
func (p *Project) checkouts(ctx context.Context) (dirs []string) {
	roots, _ := knownRoots()
	for _, root := range append(roots, p.Repo.Root()) {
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

// sessionsIn is for a workspace that is about to close, or nil. No backend can be
// left to end them: tmux only hangs up, and herdr finds a pane's programs through
// its shell, which may have exited by then.
func (p *Project) sessionsIn(ctx context.Context, workspace *port.Workspace) teardown.Sessions {
	if workspace == nil {
		return nil
	}
	panes := slices.Clone(workspace.Panes)
	var wg sync.WaitGroup
	for n, pane := range panes {
		if inspector, able := p.Backend.(port.Inspector); able && pane.PID == 0 {
			wg.Go(func() { panes[n].PID, _ = inspector.PanePID(ctx, pane.ID) }) // it may have closed
		}
	}
	wg.Wait()
	return teardown.SessionsOf(panes)
}

// nameLingering warns of processes in the removed folder, which took them along
// to the trash.
func (r *removal) nameLingering(sessions teardown.Sessions, haunts []string) {
	var names []string
	for _, p := range sessions.Lingering(haunts...) {
		names = append(names, fmt.Sprintf("%s (pid %d)", oneLine(p.Program()), p.PID))
	}
	if len(names) > 0 {
		r.UI.Warn("Still running inside the removed folder, and left alone: %s", some(names))
	}
}
