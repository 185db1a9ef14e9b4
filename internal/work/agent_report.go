package work

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strconv"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/bridge"
	"github.com/iterative-works/iw/internal/config"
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
