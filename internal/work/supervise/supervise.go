// Package supervise runs inside a pane: it wraps an agent, and records the states
// that the agent reports. It needs no project.
package supervise

import (
	"context"
	"errors"
	"os"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/port"
)

// Command is the hidden command under which every action runs.
const Command = "__agent"

// ownerVariable gives an agent's hooks the id of the process that supervises it.
const ownerVariable = "IW_AGENT_OWNER"

// Action describes what Run runs. Name and Kind are empty for one
// that is not known to be an agent.
type Action struct {
	Name, Kind string
	Prompted   bool
}

// Run runs command in this terminal, records its start and its end, and
// returns its exit code. The command runs even if nothing can be recorded.
func Run(ctx context.Context, console *ui.Console, dir string, connect project.Connect, action Action, command []string) (int, error) {
	// Ctrl-C reaches the agent from the terminal, and the agent decides what it means.
	ctx = context.WithoutCancel(ctx)
	signals := catchSignals()
	backend, _, err := connect("")
	if err != nil {
		return 0, err
	}
	self, _ := proc.Identify(os.Getpid())
	pane, err := action.begin(ctx, backend, dir, self)
	if err != nil {
		console.Warn("iw cannot follow this agent: %s", err)
	}
	child, err := run.Cmd{
		Name: command[0], Args: command[1:], Stdin: console.Files.In, Stdout: console.Files.Out, Stderr: console.Files.Err,
		Env: run.With(os.Environ(), "IW_BACKEND="+backend.Describe().Name, ownerVariable+"="+strconv.Itoa(self.PID)),
	}.Start(ctx)
	if err != nil {
		return 0, err
	}
	watching, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	if pane.Site != "" && Detects(backend, action.Kind) {
		go pane.follow(watching, self)
	}
	code, signalled := waitForwardingSignals(child, signals)
	stopWatching()
	// A shutdown may reach the agent a moment before it reaches this process.
	cutOff := signalled || !ui.IsTerminal(console.Files.In) || code == 128+int(syscall.SIGHUP) || code == 128+int(syscall.SIGTERM)
	if pane.Site != "" && pane.end(ctx, self, !cutOff) {
		// A message that the agent never read must not go to the shell.
		proc.DiscardInput(console.Files.In)
	}
	return code, nil
}

func (action Action) begin(ctx context.Context, backend port.Backend, dir string, self proc.ID) (AgentPane, error) {
	at, err := currentPane(ctx, backend, dir)
	if err != nil {
		return AgentPane{}, err
	}
	if at.Site == "" {
		return AgentPane{}, errors.New("the workspace is not this worktree's")
	}
	started := agent.Run{Pane: at.Pane.ID, Name: action.Name, Kind: action.Kind, Owner: self, Terminal: proc.Session(), Started: time.Now(), Launched: true, State: port.Unknown}
	if action.Prompted {
		started.Mark(started.Started)
	}
	var replacesSameKind bool
	err = at.Site.Update(ctx, func(r *agent.Record) error {
		old := r.In(at.Pane.ID)
		replacesSameKind = old != nil && old.Kind == action.Kind && old.Terminal == started.Terminal
		// The state of a killed predecessor would pass for this agent's.
		if seen := at.Pane.Agent; seen != nil {
			_ = at.report(ctx, &agent.Run{Kind: seen.Kind}, port.Exited)
		}
		r.Begin(started)
		return nil
	})
	if replacesSameKind && Detects(backend, action.Kind) && slices.Contains(agent.Kinds(), action.Kind) {
		awaitRecognition(ctx, backend)
	}
	return at, err
}

// Detects reports whether the backend looks for agents by itself.
func Detects(backend port.Backend, kind string) bool {
	agents, ok := backend.(port.Agents)
	return ok && kind != "" && len(agents.AgentEnv(kind)) > 0
}

// awaitRecognition gives the backend a moment to take this process for an agent.
// Until then, herdr drops reports about a kind that it last saw exit in the pane.
func awaitRecognition(ctx context.Context, backend port.Backend) {
	for began := time.Now(); time.Since(began) < 5*time.Second; time.Sleep(50 * time.Millisecond) {
		workspace, id, err := backend.Current(ctx)
		if err != nil || slices.ContainsFunc(workspace.Panes, func(pane port.Pane) bool { return pane.ID == id && pane.Agent != nil }) {
			return
		}
	}
}

// end records the exit, and reports whether the action was an agent.
func (p AgentPane) end(ctx context.Context, self proc.ID, quit bool) bool {
	var was agent.Run
	_ = p.Site.Update(ctx, func(r *agent.Record) error { // unrecorded, the exit still shows as a dead owner
		if run := r.Of(self); run != nil {
			// Without its terminal, the pane's id may be another's by now.
			was = *run
			p.Pane.ID = run.Pane
			if run.Reported && run.Terminal.Alive() {
				_ = p.report(ctx, run, port.Exited)
			}
			run.Quit = quit
			run.Hear(port.Exited, time.Now())
		}
		return nil
	})
	if quit && was.Kind != "" {
		notifyChange(ctx, p.Backend, p.Workspace.Name, was.Kind, was.State, port.Exited)
	}
	return was.Kind != ""
}

// follow records the states that a backend Detects by itself, which it keeps
// without a time or a history. It ends once the agent reports for itself, or
// the backend has long failed to recognise it.
func (p AgentPane) follow(ctx context.Context, self proc.ID) {
	watcher, watches := p.Backend.(port.Watcher)
	lister, lists := p.Backend.(port.Lister)
	if !watches || !lists {
		return
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for range watcher.Watch(ctx) {
		record, err := p.Site.Read()
		run := record.Of(self)
		if err != nil || run == nil || run.Reported || run.Heard.IsZero() && time.Since(run.Started) > time.Minute {
			return
		}
		asked := time.Now()
		all, _ := lister.List(ctx) // the next signal tries again
		for _, workspace := range all {
			for _, pane := range workspace.Panes {
				if pane.ID == run.Pane && pane.Agent != nil {
					p.Workspace = workspace
					p.Pane = pane
					_ = p.Observe(ctx, run, asked, true)
				}
			}
		}
	}
}
