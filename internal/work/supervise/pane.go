package supervise

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/port"
)

// AgentPane is a pane in which an agent may run.
type AgentPane struct {
	Backend   port.Backend
	Workspace port.Workspace
	Pane      port.Pane
	// Site and Dir are the worktree's, and empty for a workspace that has none.
	StateDir agent.StateDir
	Dir      string
}

// currentPane is the caller's pane. An agent may have left its worktree, so the
// workspace says whose it is, and dir only helps to find the folder.
func currentPane(ctx context.Context, backend port.Backend, dir string) (AgentPane, error) {
	workspace, id, err := backend.Current(ctx)
	if err != nil {
		return AgentPane{}, err
	}
	p := AgentPane{Backend: backend, Workspace: workspace}
	dirs := []string{os.Getenv("IW_WORKTREE")}
	for _, pane := range workspace.Panes {
		dirs = append(dirs, pane.Dir)
		if pane.ID == id {
			p.Pane = pane
		}
	}
	if p.Pane.ID == "" {
		return p, port.Fail(port.ErrNotFound, "", "Not in a pane of '%s'", workspace.Name)
	}
	if worktree, found := worktreeOf(ctx, workspace, append(dirs, dir)); found {
		p.StateDir = agent.StateDir(worktree.StateDir())
		p.Dir = worktree.Dir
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

// CurrentRun is the run of whatever is in the pane now, begun if need be.
// fallbackPID owns a new run if this process is itself the foreground job.
func (p AgentPane) CurrentRun(ctx context.Context, r *agent.Record, fallbackPID int) (*agent.Run, error) {
	old := r.In(p.Pane.ID)
	if old != nil && !old.AtPrompt && old.Owner.Alive() {
		return old, nil
	}
	terminal, fg, err := InspectPane(ctx, p.Backend, p.Pane.ID)
	if err != nil {
		return nil, err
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
	if run := r.Of(owner); run != nil {
		run.Pane = p.Pane.ID // a pane that was moved has a new id
		return run, nil
	}
	run := agent.Run{
		Pane: p.Pane.ID, Kind: agent.KindOf(nil, fg.Program), Owner: owner, Terminal: terminal,
		Started: time.Now(), AtPrompt: fg.ShellOrHelper, State: port.Unknown,
	}
	if !run.AtPrompt {
		run.Started = owner.StartTime()
	}
	if seen := p.Pane.Agent; seen != nil && run.Kind == "" {
		run.Kind = seen.Kind
	}
	return r.Begin(run), nil
}

// report gives the backend a state. The caller holds the record's lock, so that
// both see reports in the same order.
func (p AgentPane) report(ctx context.Context, run *agent.Run, state port.AgentState) error {
	agents, err := port.Need[port.Agents](p.Backend, "keep an agent's state")
	if err != nil {
		return err
	}
	if state == port.Exited {
		err = agents.ReleaseAgent(ctx, p.Pane.ID, run.Kind)
	} else {
		err = agents.ReportAgent(ctx, p.Pane.ID, run.Kind, state)
	}
	if err != nil {
		return err
	}
	run.Reported = state != port.Exited
	run.Report = state
	// Where the supervisor reads the screen, a report is only a hint for when that fails.
	if !run.Followed || !run.Recognised {
		run.RecordReport(state, time.Now())
	}
	return nil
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

// Observe records a view of a running agent, whose pane was listed at the given time,
// and brings the view up to date with what others have recorded since.
func (p AgentPane) Observe(ctx context.Context, v *agent.View, asked time.Time, live bool) error {
	record := func(run *agent.Run) bool {
		switch {
		case run.State == port.Exited:
			return false
		case v.ByScreen:
			return !v.Sight.Taken.IsZero() && run.RecordScreen(v.State, v.Sight, live)
		case v.Listed != nil && !run.Recognised:
			listed := *v.Listed
			listed.State = v.State
			return run.RecordListing(listed, asked, live)
		}
		return false
	}
	if trial := *v.Run; record(&trial) {
		was := port.Unknown
		err := p.StateDir.Update(ctx, func(r *agent.Record) error {
			stored := r.Of(v.Run.Owner)
			if stored == nil && v.Sight.Unrecorded != nil {
				stored = r.Begin(*v.Sight.Unrecorded)
			}
			if stored != nil {
				was = stored.State
				record(stored)
				v.Run = new(*stored)
			}
			return nil
		})
		if err != nil {
			return err
		}
		if live {
			notifyChange(ctx, p.Backend, p.Workspace.Name, v.Kind, was, v.Run.State)
		}
	}
	if !v.ByScreen && (v.Run.Learnt.After(asked) || v.Listed != nil) {
		v.State = v.Run.State
	}
	if v.State == v.Run.State {
		v.Since = v.Run.Since
	}
	return nil
}
