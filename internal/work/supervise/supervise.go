// Package supervise runs inside a pane: it wraps an agent, and records the states
// that the agent shows or reports. It needs no project.
package supervise

import (
	"context"
	"errors"
	"os"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/op"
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
	// Transcript is that of the conversation that it resumes.
	Transcript string
}

// Run runs command in this terminal, records its start and its end, and
// returns its exit code. The command runs even if nothing can be recorded.
func Run(ctx context.Context, caller *op.Caller, dir string, connect project.Connect, action Action, command []string) (int, error) {
	// Ctrl-C reaches the agent from the terminal, and the agent decides what it means.
	ctx = context.WithoutCancel(ctx)
	signals := catchSignals()
	backend, _, err := connect("")
	if err != nil {
		return 0, err
	}
	self, _ := proc.Identify(os.Getpid())
	kinds := userKinds()
	pane, err := action.begin(ctx, backend, dir, self, kinds)
	if err != nil {
		caller.Warn("iw cannot follow this agent: %s", err)
	}
	env, err := pluginEnv(pane.StateDir, kinds.Of(action.Kind).Settings)
	if err != nil {
		caller.Warn("iw cannot keep this agent's conversation: %s", err)
	}
	env = append(env, "IW_BACKEND="+backend.Describe().Name, ownerVariable+"="+strconv.Itoa(self.PID))
	child, err := run.Cmd{
		Name: command[0], Args: command[1:], Stdin: caller.Terminal.In, Stdout: caller.Terminal.Out, Stderr: caller.Terminal.Err,
		Env: run.With(os.Environ(), env...),
	}.Start(ctx)
	if err != nil {
		return 0, err
	}
	watching, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	var following sync.WaitGroup
	if pane.StateDir != "" {
		following.Go(func() { pane.follow(watching, self, kinds, action.Kind) })
	}
	code, signalled := waitForwardingSignals(child, signals)
	stopWatching()
	following.Wait()
	// A shutdown may reach the agent a moment before it reaches this process.
	cutOff := signalled || !ui.IsTerminal(caller.Terminal.In) || code == 128+int(syscall.SIGHUP) || code == 128+int(syscall.SIGTERM)
	if pane.StateDir != "" && pane.end(ctx, self, !cutOff) {
		// A message that the agent never read must not go to the shell.
		proc.DiscardInput(caller.Terminal.In)
	}
	return code, nil
}

// userKinds has only the built-in ones if the user's config cannot be read. Every
// other command tells of that.
func userKinds() profile.Catalog {
	own, err := config.Load("")
	if err != nil {
		return nil
	}
	return own.Kinds
}

func (action Action) begin(ctx context.Context, backend port.Backend, dir string, self proc.ID, kinds profile.Catalog) (AgentPane, error) {
	at, err := currentPane(ctx, backend, dir)
	if err != nil {
		return AgentPane{}, err
	}
	if at.StateDir == "" {
		return AgentPane{}, errors.New("the workspace is not this worktree's")
	}
	started := agent.Run{
		Pane: at.Pane.ID, Name: action.Name, Kind: action.Kind, Owner: self, Terminal: proc.Session(),
		Started: time.Now(), Launched: true, Followed: true, State: port.Unknown,
		Globs: kinds.Of(action.Kind).Transcript.Globs(string(at.StateDir)), Transcript: action.Transcript,
		// A resumed opencode may report idle long before it reads its terminal.
		Recognised: action.Transcript != "" && kinds.Of(action.Kind).Screen.Exist(),
	}
	if action.Prompted {
		started.RecordMessage(started.Started)
		started.Turn.Message = agent.Fingerprint(os.Getenv("IW_PROMPT"))
	}
	var replacesSameKind bool
	err = at.StateDir.Update(ctx, func(r *agent.Record) error {
		old := r.In(at.Pane.ID)
		replacesSameKind = old != nil && old.Kind == action.Kind && old.Terminal == started.Terminal
		// The state of a killed predecessor would pass for this agent's.
		if seen := at.Pane.Agent; seen != nil {
			_ = at.report(ctx, &agent.Run{Kind: seen.Kind}, port.Exited)
		}
		r.Begin(started)
		return nil
	})
	if replacesSameKind && Detects(backend, action.Kind) && slices.Contains(profile.Kinds(), action.Kind) {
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
	_ = p.StateDir.Update(ctx, func(r *agent.Record) error { // unrecorded, the exit still shows as a dead owner
		if run := r.Of(self); run != nil {
			// Without its terminal, the pane's id may be another's by now.
			was = *run
			p.Pane.ID = run.Pane
			if run.Reported && run.Terminal.Alive() {
				_ = p.report(ctx, run, port.Exited)
			}
			run.Quit = quit
			run.RecordReport(port.Exited, time.Now())
		}
		return nil
	})
	if quit && was.Kind != "" {
		notifyChange(ctx, p.Backend, p.Workspace.Name, was.Kind, was.State, port.Exited)
	}
	return was.Kind != ""
}
