// Package supervise runs inside a pane: it wraps an agent, and records the states
// that the agent shows or reports. It works even if the project cannot be loaded.
package supervise

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/event"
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
	// TypePrompt types the prompt into the pane, once the agent is ready for it.
	TypePrompt func(context.Context, HeldPrompt) error
	// HoldsPrompt is set when the command does not pass the prompt on, so that it must be typed.
	HoldsPrompt bool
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
	pane, started, err := action.begin(ctx, caller, backend, dir, self, kinds)
	if err != nil {
		caller.Warn("iw cannot follow this agent: %s", err)
	}
	kind, script := kinds.Of(action.Kind), command[len(command)-1]
	env, err := pane.launchEnv(ctx, kind, script)
	if err != nil {
		caller.Warn("iw cannot keep this agent's conversation: %s", err)
	}
	// Such an agent would run the command's prompt behind its question, and again after it.
	asksForTrust := kind.Trust.Restarts && pane.willAskForTrust(ctx, kind)
	if action.Prompted && asksForTrust && strings.Contains(script, kind.Prompt) {
		action.HoldsPrompt = true
	}
	if action.HoldsPrompt { // a program that also read it from these would run it twice
		env = append(env, "IW_PROMPT=", "IW_PROMPT_FILE="+os.DevNull)
	}
	env = append(env, "IW_BACKEND="+backend.Describe().Name, ownerVariable+"="+strconv.Itoa(self.PID), agent.KindVariable+"="+action.Kind)
	launch := func(command []string) (*run.Process, error) {
		return run.Cmd{
			Name: command[0], Args: command[1:], Stdin: caller.Terminal.In, Stdout: caller.Terminal.Out, Stderr: caller.Terminal.Err,
			Env: run.With(os.Environ(), env...),
		}.Start(ctx)
	}
	child, err := launch(command)
	if err != nil {
		return 0, err
	}
	if pane.stateDir == "" {
		code, _ := waitForwardingSignals(child, signals)
		return code, nil
	}

	f := newFollower(pane, started, kinds, os.Getenv("IW_KEY"), func(e event.Event) {
		caller.Emit(e)
		pane.announce(ctx, e)
	})
	watching, stopWatching := context.WithCancel(ctx)
	var following sync.WaitGroup
	following.Go(func() { f.follow(watching) })
	var untyped error
	if action.HoldsPrompt {
		following.Go(func() { untyped = action.typeHeldPrompt(watching, pane, kind.Trust, asksForTrust) })
	}
	code, signalled := waitForwardingSignals(child, signals)
	if code != 0 && !signalled && pane.refusedMembers(ctx, kind, command) {
		caller.Warn("%s starts without the issue's other repositories, and has to ask before it writes there", action.Kind)
		if child, err = launch(withoutMembers(kind, command)); err == nil { // or else the first failure stands
			code, signalled = waitForwardingSignals(child, signals)
		}
	}
	stopWatching()
	following.Wait()
	if untyped != nil {
		caller.Warn("The prompt did not reach %s: %s", action.Kind, untyped)
	}

	// A shutdown may reach the agent a moment before it reaches this process.
	cutOff := signalled || !ui.IsTerminal(caller.Terminal.In) || code == 128+int(syscall.SIGHUP) || code == 128+int(syscall.SIGTERM)
	quit := code == 0 || code == 128+int(syscall.SIGINT)
	if wasAgent := f.end(ctx, cutOff, !quit); wasAgent {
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

// begin records the action's run in the caller's pane.
func (action Action) begin(ctx context.Context, caller *op.Caller, backend port.Backend, dir string, self proc.ID, kinds profile.Catalog) (agentPane, agent.Run, error) {
	at, err := currentPane(ctx, backend, dir)
	if err != nil {
		return agentPane{}, agent.Run{}, err
	}
	if at.stateDir == "" {
		return agentPane{}, agent.Run{}, errors.New("the workspace is not this worktree's")
	}
	kind := kinds.Of(action.Kind)
	started := agent.Run{
		Pane: at.pane.ID, Name: action.Name, Kind: action.Kind, Owner: self, Terminal: proc.Session(),
		Globs: kind.Transcript.Globs(string(at.stateDir)), Transcript: action.Transcript,
		// A resumed opencode may report idle long before it reads its terminal.
		State: agent.State{Started: time.Now(), Launched: true, Current: port.Unknown, Recognised: action.Transcript != "" && kind.Screen.Exist()},
	}
	var events []agent.Event
	if action.Prompted {
		events = append(events, agent.Typed{Text: os.Getenv("IW_PROMPT")}, agent.Sent{})
	}
	// The state of a killed predecessor would pass for this agent's.
	if listed := at.pane.Agent; listed != nil {
		_ = at.tellBackend(ctx, listed.Kind, port.Exited)
	}
	record, _ := at.stateDir.Read() // Add tells of a failure
	err = at.stateDir.Add(ctx, started, events...)
	for _, earlier := range record.Runs {
		if earlier.CutOff() && earlier.InTurn() {
			caller.Emit(event.TurnEnded{Key: cmp.Or(project.RecordedKey(at.dir), os.Getenv("IW_KEY")), Agent: earlier.Kind, Interrupted: true})
		}
	}
	old := record.In(at.pane.ID)
	replacesSameKind := old != nil && old.Kind == action.Kind && old.Terminal == started.Terminal
	if replacesSameKind && agent.Detects(backend, action.Kind) && slices.Contains(profile.Kinds(), action.Kind) {
		awaitRecognition(ctx, backend)
	}
	return at, started, err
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
