package work

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strconv"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/bridge"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/port"
)

// ReportAgent sets the state of the agent in the caller's own pane, and does
// nothing outside one. The empty kind keeps the present one, and port.Exited
// withdraws the state. It is for a caller that lives as long as the agent.
func ReportAgent(ctx context.Context, env Env, kind string, state port.AgentState) error {
	return reportAgent(ctx, env, kind, state, os.Getpid())
}

// ReportAgentOnce is ReportAgent for a caller that ends straight after, as a hook does.
func ReportAgentOnce(ctx context.Context, env Env, kind string, state port.AgentState) error {
	// Beyond a boundary, neither the backend nor a process id means anything.
	if relay, found := bridge.Find(); found {
		return relay.Report(ctx, kind, state)
	}
	// A hook that outlives its agent must not bring it back.
	if pid, err := strconv.Atoi(os.Getenv(ownerVariable)); err == nil {
		if _, alive := proc.Identify(pid); !alive {
			return nil
		}
	}
	return reportAgent(ctx, env, kind, state, os.Getppid())
}

// reportAgent takes heir for the owner if this process is the foreground job.
func reportAgent(ctx context.Context, env Env, kind string, state port.AgentState, heir int) error {
	// The pane that the caller is in matters here, and not the configured backend.
	backend, _, err := env.Connect("")
	if err != nil || !backend.Describe().Inside {
		return err
	}
	seat, err := currentSeat(ctx, backend, env.Dir)
	if errors.Is(err, port.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	var was port.AgentState
	tell := func(run *agent.Run) error {
		was, run.Kind = run.State, cmp.Or(kind, run.Kind, "agent")
		kind = run.Kind
		return seat.tell(ctx, run, state)
	}
	err = agent.ErrGone
	if seat.site != "" {
		err = seat.site.Update(ctx, func(r *agent.Record) error {
			run, err := seat.occupant(ctx, r, heir)
			if err != nil {
				return err
			}
			return tell(run)
		})
	}
	if errors.Is(err, agent.ErrGone) { // the backend alone keeps the state
		run := agent.Run{}
		if seen := seat.pane.Agent; seen != nil {
			run.Kind, run.State = seen.Kind, seen.State
		}
		err = tell(&run)
	}
	if err == nil {
		notifyChange(ctx, backend, seat.workspace.Name, kind, was, state)
	}
	return err
}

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
	dirs := []string{os.Getenv("IW_WORKTREE"), dir}
	for _, pane := range workspace.Panes {
		if dirs = append(dirs, pane.Dir); pane.ID == id {
			s.pane = pane
		}
	}
	if s.pane.ID == "" {
		return s, port.Fail(port.ErrNotFound, "", "Not in a pane of '%s'", workspace.Name)
	}
	for _, dir := range dirs {
		if dir == "" {
			continue
		}
		repo, err := git.Find(ctx, dir)
		if err == nil && repo.Here != "" && (workspace.Bound == "" || workspace.Bound == (port.Ref{Dir: repo.Here}).Tag()) {
			s.site = agent.Site(git.Worktree{Admin: git.AdminOf(repo.Here)}.StateDir())
			break
		}
	}
	return s, nil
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

// notifyChange tells a user who has asked for it. Whoever records a change calls
// it, so each is told once. It is a courtesy, and fails nothing.
func notifyChange(ctx context.Context, backend port.Backend, workspace, kind string, was, now port.AgentState) {
	words := map[port.AgentState]string{port.Blocked: "is waiting for an answer", port.Idle: "has finished", port.Exited: "has exited"}[now]
	notifier, able := backend.(port.Notifier)
	if !able || words == "" || was == now || now != port.Blocked && !agent.Busy(was) {
		return
	}
	if own, err := config.Load(""); err == nil && own.Safe.Notify {
		_ = notifier.Notify(ctx, workspace, kind+" "+words)
	}
}
