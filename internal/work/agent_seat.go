package work

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/port"
)

// seat is a pane in which an agent may run.
type seat struct {
	backend   port.Backend
	workspace port.Workspace
	pane      port.Pane
	// site is empty for a workspace that is no worktree's.
	site agent.Site
}

// currentSeat is the caller's pane. An agent may have left its worktree, so the
// workspace says whose it is, and dir only helps to find the folder.
func currentSeat(ctx context.Context, backend port.Backend, dir string) (seat, error) {
	workspace, id, err := backend.Current(ctx)
	if err != nil {
		return seat{}, err
	}
	s := seat{backend: backend, workspace: workspace}
	dirs := []string{os.Getenv("IW_WORKTREE")}
	for _, pane := range workspace.Panes {
		if dirs = append(dirs, pane.Dir); pane.ID == id {
			s.pane = pane
		}
	}
	if s.pane.ID == "" {
		return s, port.Fail(port.ErrNotFound, "", "Not in a pane of '%s'", workspace.Name)
	}
	if worktree, found := worktreeBehind(ctx, workspace, append(dirs, dir)); found {
		s.site = agent.Site(worktree.StateDir())
	}
	return s, nil
}

// worktreeBehind is the worktree that the workspace is tied to or, without a
// tie, the first that holds one of dirs.
func worktreeBehind(ctx context.Context, workspace port.Workspace, dirs []string) (git.Worktree, bool) {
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
	roots, _ := knownRoots()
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

// occupant is the run of whatever is in the pane now, begun if need be.
func (s seat) occupant(ctx context.Context, r *agent.Record, heir int) (*agent.Run, error) {
	old := r.In(s.pane.ID)
	if old != nil && !old.AtPrompt && old.Owner.Alive() {
		return old, nil
	}
	terminal, fg, err := inspectPane(ctx, s.backend, s.pane.ID)
	if err != nil {
		return nil, err
	}
	if fg.Leader == os.Getpid() {
		fg.Leader, fg.ShellsOwn = heir, heir != fg.Leader
	}
	owner, alive := proc.Identify(fg.Leader)
	if !alive { // the head of a pipeline may be gone already
		owner, fg.ShellsOwn = terminal, true
	}
	if run := r.Of(owner); run != nil {
		run.Pane = s.pane.ID // a pane that was moved has a new id
		return run, nil
	}
	run := agent.Run{
		Pane: s.pane.ID, Kind: agent.KindOf(fg.Program), Owner: owner, Terminal: terminal,
		Started: time.Now(), AtPrompt: fg.ShellsOwn, State: port.Unknown,
	}
	if seen := s.pane.Agent; seen != nil && run.Kind == "" {
		run.Kind = seen.Kind
	}
	return r.Begin(run), nil
}

// tell gives the backend a state. The caller holds the record's lock, so that
// both see reports in the same order.
func (s seat) tell(ctx context.Context, run *agent.Run, state port.AgentState) error {
	agents, err := port.Need[port.Agents](s.backend, "keep an agent's state")
	if err != nil {
		return err
	}
	if state == port.Exited {
		err = agents.ReleaseAgent(ctx, s.pane.ID, run.Kind)
	} else {
		err = agents.ReportAgent(ctx, s.pane.ID, run.Kind, state)
	}
	if err == nil {
		run.Reported = state != port.Exited
		run.Hear(state, time.Now())
	}
	return err
}

// inspectPane gives the pane's first process, and who has its terminal now.
func inspectPane(ctx context.Context, backend port.Backend, pane port.PaneID) (terminal proc.ID, fg proc.Foreground, err error) {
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

// see brings run, and its stored original, up to date with the pane as it was
// listed at the given time.
func (s seat) see(ctx context.Context, run *agent.Run, asked time.Time, live bool) error {
	if trial := *run; s.pane.Agent == nil || !trial.See(*s.pane.Agent, asked, live) {
		return nil
	}
	was := port.Unknown
	err := s.site.Update(ctx, func(r *agent.Record) error {
		if stored := r.Of(run.Owner); stored != nil {
			if was = stored.State; was != port.Exited {
				stored.See(*s.pane.Agent, asked, live)
			}
			*run = *stored
		}
		return nil
	})
	if err == nil && live {
		notifyChange(ctx, s.backend, s.workspace.Name, run.Kind, was, run.State)
	}
	return err
}
