package supervise

import (
	"context"
	"os"
	"slices"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/port"
)

// agentPane is a pane in which an agent may run.
type agentPane struct {
	backend   port.Backend
	workspace port.Workspace
	pane      port.Pane
	// stateDir and dir are the worktree's, and empty for a workspace that has none.
	stateDir agent.StateDir
	dir      string
}

// currentPane is the caller's pane. An agent may have left its worktree, so the
// workspace says whose it is, and dir only helps to find the folder.
func currentPane(ctx context.Context, backend port.Backend, dir string) (agentPane, error) {
	workspace, id, err := backend.Current(ctx)
	if err != nil {
		return agentPane{}, err
	}
	p := agentPane{backend: backend, workspace: workspace}
	dirs := []string{os.Getenv("IW_WORKTREE")}
	for _, pane := range workspace.Panes {
		dirs = append(dirs, pane.Dir)
		if pane.ID == id {
			p.pane = pane
		}
	}
	if p.pane.ID == "" {
		return p, port.Fail(port.ErrNotFound, "", "Not in a pane of '%s'", workspace.Name)
	}
	if worktree, found := worktreeOf(ctx, workspace, append(dirs, dir)); found {
		p.stateDir = agent.StateDir(worktree.StateDir())
		p.dir = worktree.Dir
	}
	return p, nil
}

// worktreeOf is the worktree that the workspace is tied to or, without a
// tie, the first that holds one of dirs.
func worktreeOf(ctx context.Context, workspace port.Workspace, dirs []string) (git.Worktree, bool) {
	untied := workspace.Bound == "" || workspace.Gone
	tied := func(w git.Worktree) bool { return workspace.Bound == port.Ref{Dir: w.Dir}.Tag() }
	for _, dir := range dirs {
		if dir == "" {
			continue
		}
		if repo, err := git.Find(ctx, dir); err == nil && repo.Here != "" {
			if w := (git.Worktree{Dir: repo.Here, Admin: git.AdminOf(repo.Here)}); untied || tied(w) {
				return w, true
			}
		}
	}
	roots, _ := project.KnownRoots()
	for _, root := range roots {
		if workspace.Repo != (port.Ref{Repo: git.CommonDirOf(root)}).RepoTag() {
			continue
		}
		if repo, err := git.Find(ctx, root); err == nil {
			all, _ := repo.Worktrees(ctx)
			if n := slices.IndexFunc(all, tied); n >= 0 {
				return all[n], true
			}
		}
	}
	return git.Worktree{}, false
}

// RunIn is the run of whatever is in a pane now: the one on record, or else a new one.
// fallbackPID owns a new run if this process is itself the foreground job.
func RunIn(ctx context.Context, backend port.Backend, pane port.Pane, record agent.Record, fallbackPID int) (agent.Run, error) {
	if old := record.In(pane.ID); old != nil && !old.AtPrompt && old.Owner.Alive() {
		return *old, nil
	}
	terminal, fg, err := InspectPane(ctx, backend, pane.ID)
	if err != nil {
		return agent.Run{}, err
	}
	if fg.Leader == os.Getpid() {
		fg.ShellOrHelper = fallbackPID != fg.Leader
		fg.Leader = fallbackPID
	}
	owner, alive := proc.Identify(fg.Leader)
	if !alive { // the head of a pipeline may be gone already
		owner = terminal
		fg.ShellOrHelper = true
	}
	run := agent.Run{
		Pane: pane.ID, Kind: agent.KindOf(nil, fg.Program), Owner: owner, Terminal: terminal, AtPrompt: fg.ShellOrHelper,
		State: agent.State{Started: owner.StartTime(), Current: port.Unknown},
	}
	if run.Kind == "" && pane.Agent != nil {
		run.Kind = pane.Agent.Kind
	}
	return run, nil
}

// tellBackend gives the backend an agent's state. port.Exited withdraws it.
func (p agentPane) tellBackend(ctx context.Context, kind string, state port.AgentState) error {
	agents, err := port.Need[port.Agents](p.backend, "keep an agent's state")
	if err != nil {
		return err
	}
	if state == port.Exited {
		return agents.ReleaseAgent(ctx, p.pane.ID, kind)
	}
	return agents.ReportAgent(ctx, p.pane.ID, kind, state)
}

// InspectPane gives the pane's first process, and who has its terminal now.
func InspectPane(ctx context.Context, backend port.Backend, pane port.PaneID) (terminal proc.ID, fg proc.Foreground, err error) {
	inspector, err := port.Need[port.Inspector](backend, "inspect a pane")
	if err != nil {
		return terminal, fg, err
	}
	pid, err := inspector.PanePID(ctx, pane)
	if err != nil {
		return terminal, fg, err
	}
	terminal, _ = proc.Identify(pid)
	fg, err = proc.ForegroundOf(pid)
	return terminal, fg, err
}
