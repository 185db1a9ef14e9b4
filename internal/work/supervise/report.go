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
	change, err := pane.report(ctx, kind, state, fallbackPID)
	if err == nil {
		pane.tellReported(ctx, connect, change)
	}
	return err
}

// report gives a state to the worktree's record and to the backend.
func (p agentPane) report(ctx context.Context, kind string, state port.AgentState, fallbackPID int) (agent.Transition, error) {
	if p.stateDir != "" {
		record, err := p.stateDir.Read()
		if err != nil {
			return agent.Transition{}, err
		}
		run, err := RunIn(ctx, p.backend, p.pane, record, fallbackPID)
		if err != nil {
			return agent.Transition{}, err
		}
		change, err := p.stateDir.Report(ctx, run, kind, state, func(kind string) error { return p.tellBackend(ctx, kind, state) })
		if !errors.Is(err, agent.ErrGone) {
			return change, err
		}
	}
	// Without a worktree, the backend alone keeps the state.
	listed := cmp.Or(p.pane.Agent, &port.Agent{})
	kind = cmp.Or(kind, listed.Kind, "agent")
	change := agent.Transition{
		Before: agent.Run{State: agent.State{Current: listed.State}},
		After:  agent.Run{Kind: kind, State: agent.State{Current: state}},
	}
	return change, p.tellBackend(ctx, kind, state)
}

// isAnothers reports whether a report from dir is about another worktree's agent. A
// daemon runs the hooks of all its sessions with the variables of the pane that started it.
func (p agentPane) isAnothers(ctx context.Context, kind, dir string) bool {
	if p.dir == "" || !profile.Catalog(nil).Of(kind).Daemon {
		return false
	}
	repo, err := git.Find(ctx, dir)
	return err != nil || repo.Here != p.dir
}
