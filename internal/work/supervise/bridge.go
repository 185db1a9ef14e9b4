package supervise

import (
	"context"
	"os"
	"os/signal"

	"github.com/iterative-works/iw/internal/bridge"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

// Bridge runs command with a relay for agent reports about the caller's pane,
// and returns its exit code.
func Bridge(ctx context.Context, caller *op.Caller, dir string, connect project.Connect, command []string) (code int, err error) {
	pane, sink, err := reportSink(ctx, caller, dir, connect)
	if err != nil {
		return 0, err
	}
	// Ctrl-C reaches the command from the terminal, and the command decides what it means.
	lasting := context.WithoutCancel(ctx)
	signals := catchSignals()
	defer signal.Stop(signals)
	b, err := bridge.Open(lasting, pane, sink)
	if err != nil {
		return 0, err
	}
	defer b.Close(lasting)

	if bridge.IsSSH(command) {
		remote, err := b.OverSSH(ctx, command)
		if err != nil {
			return 0, err
		}
		defer func() { remote.Close(lasting, code) }()
		command = remote.Command
		if !remote.HasReporter {
			caller.Warn("This iw does not run on that host, so its hooks need an iw that is installed there. Hooks that write to the socket work as they are")
		}
	}
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	child, err := run.Cmd{
		Name: command[0], Args: command[1:], Env: run.With(os.Environ(), b.Variables()...),
		Stdin: caller.Terminal.In, Stdout: caller.Terminal.Out, Stderr: caller.Terminal.Err,
	}.Start(lasting)
	if err != nil {
		return 0, err
	}
	code, _ = waitForwardingSignals(child, signals)
	return code, nil
}

// reportSink is where reports go: to a bridge around this one, or to the caller's
// pane. Without either the command still runs, and finds all that it expects.
func reportSink(ctx context.Context, caller *op.Caller, dir string, connect project.Connect) (port.PaneID, bridge.Sink, error) {
	if outer, found := bridge.Find(); found {
		return outer.Pane, outer.Report, nil
	}
	backend, choice, err := connect("")
	if err != nil {
		return "", nil, err
	}
	_, pane, err := backend.Current(ctx)
	if err != nil {
		caller.Warn("Reports through this bridge go nowhere: %s", err)
		return "none", func(context.Context, string, port.AgentState) error { return nil }, ctx.Err()
	}
	connect = func(string) (port.Backend, project.Backends, error) { return backend, choice, nil }
	return pane, func(ctx context.Context, kind string, state port.AgentState) error {
		return ReportAgent(ctx, dir, connect, kind, state)
	}, nil
}
