package work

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
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/port"
)

// SuperviseCommand is the hidden command under which every action runs.
const SuperviseCommand = "__agent"

// ownerVariable gives an agent's hooks the id of the process that supervises it.
const ownerVariable = "IW_AGENT_OWNER"

// Supervision describes an action to Supervise. Name and Kind are empty for one
// that is not known to be an agent.
type Supervision struct {
	Name, Kind string
	Prompted   bool
}

// Supervise runs command in this terminal, records its start and its end, and
// returns its exit code. The command runs even if nothing can be recorded.
func Supervise(ctx context.Context, env Env, s Supervision, command []string) (int, error) {
	// Ctrl-C reaches the agent from the terminal, and the agent decides what it means.
	ctx = context.WithoutCancel(ctx)
	signals := catchSignals()
	backend, _, err := env.Connect("")
	if err != nil {
		return 0, err
	}
	self, _ := proc.Identify(os.Getpid())
	seat, err := s.begin(ctx, backend, env.Dir, self)
	if err != nil {
		env.UI.Warn("iw cannot follow this agent: %s", err)
	}
	child, err := run.Cmd{
		Name: command[0], Args: command[1:], Stdin: env.UI.In, Stdout: env.UI.Out, Stderr: env.UI.Err,
		Env: run.With(os.Environ(), "IW_BACKEND="+backend.Describe().Name, ownerVariable+"="+strconv.Itoa(self.PID)),
	}.Start(ctx)
	if err != nil {
		return 0, err
	}
	watching, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	if seat.site != "" && detects(backend, s.Kind) {
		go seat.follow(watching, self)
	}
	code, signalled := attend(child, signals)
	stopWatching()
	// A shutdown may reach the agent a moment before it reaches this process.
	cutOff := signalled || !ui.IsTerminal(env.UI.In) || code == 128+int(syscall.SIGHUP) || code == 128+int(syscall.SIGTERM)
	if seat.site != "" && seat.end(ctx, self, !cutOff) {
		// A message that the agent never read must not go to the shell.
		proc.DiscardInput(env.UI.In)
	}
	return code, nil
}

func (s Supervision) begin(ctx context.Context, backend port.Backend, dir string, self proc.ID) (seat, error) {
	at, err := currentSeat(ctx, backend, dir)
	if err != nil {
		return seat{}, err
	} else if at.site == "" {
		return seat{}, errors.New("the workspace is not this worktree's")
	}
	started := agent.Run{Pane: at.pane.ID, Name: s.Name, Kind: s.Kind, Owner: self, Terminal: proc.Session(), Started: time.Now(), Launched: true, State: port.Unknown}
	if s.Prompted {
		started.Mark(started.Started)
	}
	var follows bool
	err = at.site.Update(ctx, func(r *agent.Record) error {
		old := r.In(at.pane.ID)
		follows = old != nil && old.Kind == s.Kind && old.Terminal == started.Terminal
		// The state of a killed predecessor would pass for this agent's.
		if seen := at.pane.Agent; seen != nil {
			_ = at.tell(ctx, &agent.Run{Kind: seen.Kind}, port.Exited)
		}
		r.Begin(started)
		return nil
	})
	if follows && detects(backend, s.Kind) && slices.Contains(agent.Kinds(), s.Kind) {
		awaitRecognition(ctx, backend)
	}
	return at, err
}

// detects reports whether the backend looks for agents by itself.
func detects(backend port.Backend, kind string) bool {
	agents, ok := backend.(port.Agents)
	return ok && kind != "" && len(agents.AgentEnv(kind)) > 0
}

// awaitRecognition gives the backend a moment to take this process for an agent.
// Until then, herdr drops reports about a kind that it last saw exit in the pane.
func awaitRecognition(ctx context.Context, backend port.Backend) {
	for began := time.Now(); time.Since(began) < 5*time.Second; time.Sleep(50 * time.Millisecond) {
		workspace, id, err := backend.Current(ctx)
		if err != nil || slices.ContainsFunc(workspace.Panes, func(p port.Pane) bool { return p.ID == id && p.Agent != nil }) {
			return
		}
	}
}

// end records the exit, and reports whether the action was an agent.
func (s seat) end(ctx context.Context, self proc.ID, quit bool) bool {
	var was agent.Run
	_ = s.site.Update(ctx, func(r *agent.Record) error { // unrecorded, the exit still shows as a dead owner
		if run := r.Of(self); run != nil {
			// Without its terminal, the pane's id may be another's by now.
			if was, s.pane.ID = *run, run.Pane; run.Reported && run.Terminal.Alive() {
				_ = s.tell(ctx, run, port.Exited)
			}
			run.Quit = quit
			run.Hear(port.Exited, time.Now())
		}
		return nil
	})
	if quit && was.Kind != "" {
		notifyChange(ctx, s.backend, s.workspace.Name, was.Kind, was.State, port.Exited)
	}
	return was.Kind != ""
}

// follow records the states that a backend detects by itself, which it keeps
// without a time or a history. It ends once the agent reports for itself, or
// the backend has long failed to recognise it.
func (s seat) follow(ctx context.Context, self proc.ID) {
	watcher, watches := s.backend.(port.Watcher)
	lister, lists := s.backend.(port.Lister)
	if !watches || !lists {
		return
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for range watcher.Watch(ctx) {
		record, err := s.site.Read()
		run := record.Of(self)
		if err != nil || run == nil || run.Reported || run.Heard.IsZero() && time.Since(run.Started) > time.Minute {
			return
		}
		asked := time.Now()
		all, _ := lister.List(ctx) // the next signal tries again
		for _, workspace := range all {
			for _, pane := range workspace.Panes {
				if pane.ID == run.Pane && pane.Agent != nil {
					s.workspace, s.pane = workspace, pane
					_ = s.see(ctx, run, asked, true)
				}
			}
		}
	}
}
