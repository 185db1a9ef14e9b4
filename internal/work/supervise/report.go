package supervise

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strconv"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/bridge"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/port"
)

// ReportAgent sets the state of the agent in the caller's own pane, and does
// nothing outside one. The empty kind keeps the present one, and port.Exited
// withdraws the state. It is for a caller that lives as long as the agent.
func ReportAgent(ctx context.Context, dir string, connect project.Connect, kind string, state port.AgentState) error {
	return reportAgent(ctx, dir, connect, kind, state, os.Getpid())
}

// ReportOnce is ReportAgent for a caller that ends straight after, as a hook does.
func ReportOnce(ctx context.Context, dir string, connect project.Connect, kind string, state port.AgentState) error {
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
	return reportAgent(ctx, dir, connect, kind, state, os.Getppid())
}

// reportAgent takes fallbackPID for the owner if this process is the foreground job.
func reportAgent(ctx context.Context, dir string, connect project.Connect, kind string, state port.AgentState, fallbackPID int) error {
	// The pane that the caller is in matters here, and not the configured backend.
	backend, _, err := connect("")
	if err != nil || !backend.Describe().Inside {
		return err
	}
	pane, err := currentPane(ctx, backend, dir)
	if errors.Is(err, port.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	if pane.isAnothers(ctx, kind, dir) {
		return nil
	}
	var was, now port.AgentState
	tell := func(run *agent.Run) error {
		was = run.State
		// An agent that is known by its screen may run one of another kind as a tool.
		if !run.Recognised {
			run.Kind = cmp.Or(kind, run.Kind, "agent")
		}
		kind = run.Kind
		err := pane.report(ctx, run, state)
		now = run.State
		return err
	}
	err = agent.ErrGone
	if pane.StateDir != "" {
		err = pane.StateDir.Update(ctx, func(r *agent.Record) error {
			run, err := pane.CurrentRun(ctx, r, fallbackPID)
			if err != nil {
				return err
			}
			return tell(run)
		})
	}
	if errors.Is(err, agent.ErrGone) { // the backend alone keeps the state
		run := agent.Run{}
		if seen := pane.Pane.Agent; seen != nil {
			run.Kind = seen.Kind
			run.State = seen.State
		}
		err = tell(&run)
	}
	if err == nil {
		notifyChange(ctx, backend, pane.Workspace.Name, kind, was, now)
	}
	return err
}

// isAnothers reports whether a report from dir is about another worktree's agent. A
// daemon runs the hooks of all its sessions with the variables of the pane that started it.
func (p AgentPane) isAnothers(ctx context.Context, kind, dir string) bool {
	if p.Dir == "" || !profile.Catalog(nil).Of(kind).Daemon {
		return false
	}
	repo, err := git.Find(ctx, dir)
	return err != nil || repo.Here != p.Dir
}

// notifyChange tells a user who has asked for it. Whoever records a change calls
// it, so each is told once. It is a courtesy, and fails nothing.
func notifyChange(ctx context.Context, backend port.Backend, workspace, kind string, was, now port.AgentState) {
	words := changeWords(was, now)
	notifier, able := backend.(port.Notifier)
	if !able || words == "" {
		return
	}
	if own, err := config.Load(""); err == nil && own.Notify {
		_ = notifier.Notify(ctx, workspace, kind+" "+words)
	}
}

// changeWords is empty for a change that is not worth a notification.
func changeWords(was, now port.AgentState) string {
	switch {
	case was == now:
		return ""
	case now == port.Blocked:
		return "is waiting for an answer"
	case now == port.Idle && agent.Busy(was):
		return "has finished"
	case now == port.Exited && agent.Busy(was):
		return "has exited"
	}
	return ""
}
