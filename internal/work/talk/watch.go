package talk

import (
	"cmp"
	"context"
	"os"
	"slices"
	"time"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/supervise"
	"github.com/iterative-works/iw/port"
)

const codeNoAgent fault.Code = "no_agent"

// Patience is how long an agent may take to show a state, or to react to a message.
func Patience() time.Duration {
	if limit, err := time.ParseDuration(os.Getenv("IW_AGENT_TIMEOUT")); err == nil && limit > 0 {
		return limit
	}
	return 10 * time.Second
}

// slowStart is how many times Patience an agent gets while it is starting up.
const slowStart = 6

// listing is the checkouts' workspaces at one moment.
type listing struct {
	snapshot *project.Snapshot
	asked    time.Time
	// live is set when no change can have been missed since the previous listing.
	live bool
}

// watchAgents calls look until that returns true. It asks the backend only when
// that signals, or one of the checkouts' agents comes or goes; in between, look
// has their screens, their records and the clock to go by.
func watchAgents(ctx context.Context, p *project.Project, checkouts []*project.Checkout, look func(listing) bool) error {
	var snapshot project.Snapshot
	for _, checkout := range checkouts {
		snapshot.Add(p, checkout)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	tick := time.NewTicker(100 * time.Millisecond)
	defer tick.Stop()
	var (
		seen    listing
		owners  []proc.ID
		signals <-chan struct{}
	)
	for stale := true; ; {
		if now := LiveOwners(checkouts); stale || !slices.Equal(now, owners) {
			seen = listing{snapshot: &snapshot, asked: time.Now(), live: signals != nil}
			owners = now
			snapshot.Ask(ctx)
		} else {
			snapshot.LookAgain(ctx)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if look(seen) {
			return nil
		}
		stale = signals == nil
		if stale { // a change may have come before the watch
			var err error
			if signals, err = project.Watch(ctx, snapshot.Backends()...); err != nil {
				return err
			}
			continue
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-signals:
			stale = true
		case <-tick.C:
		}
	}
}

// LiveOwners lists the living processes that own an agent in the checkouts.
func LiveOwners(checkouts []*project.Checkout) (alive []proc.ID) {
	for _, checkout := range checkouts {
		record, _ := checkout.AgentDir().Read()
		for _, run := range record.Runs {
			if run.Owner.Alive() {
				alive = append(alive, run.Owner)
			}
		}
	}
	return alive
}

// observation is what one listing shows of a checkout's agent.
type observation struct {
	agent.View
	agentPane supervise.AgentPane
	// workspace is nil when it is closed.
	workspace *port.Workspace
	// starting is set while the agent is still to come, and View is then empty.
	starting bool
}

// observe finds the agent in the given pane or, for the empty one, the checkout's own.
// It fails if there is none and none is on its way.
func observe(ctx context.Context, p *project.Project, checkout *project.Checkout, pane port.PaneID, seen listing) (s observation, err error) {
	if !paths.Exists(checkout.Admin) {
		return s, p.NotFound(checkout.Key)
	}
	if s.workspace, err = seen.snapshot.Locate(p, checkout).Main(checkout); err != nil {
		return s, err
	}
	var workspace port.Workspace
	if s.workspace != nil {
		workspace = *s.workspace
	}
	// The record is read last, since an agent enters it as it leaves the queue.
	launcher, coming, stuck := pendingAction(ctx, checkout)
	record, err := checkout.AgentDir().Read()
	if err != nil {
		return s, err
	}
	views := checkout.AgentsIn(record, s.workspace)
	n := slices.IndexFunc(views, func(v agent.View) bool { return pane == "" || v.Pane == pane })
	running := n >= 0 && views[n].Running()
	if run := record.Of(launcher); run != nil {
		// An action of no known kind becomes an agent with its first report.
		coming = run.Kind == "" && run.State != port.Exited && !running && time.Since(run.Started) < Patience()
	}
	s.starting = coming && pane == "" && s.workspace != nil
	switch {
	case s.starting:
		return s, nil
	case stuck != nil && !running:
		return s, stuck
	case n < 0:
		return s, noAgent(checkout, "No agent is running in %s", checkout.Key)
	}
	s.View = views[n]
	s.agentPane = supervise.AgentPane{Backend: p.BackendOf(checkout), Workspace: workspace, Pane: port.Pane{ID: s.Pane, Agent: s.Listed}, StateDir: checkout.AgentDir()}
	if s.Run == nil || s.State == port.Exited {
		return s, nil
	}
	// An agent may enter the record between the look and now.
	if s.unlooked(p) && time.Since(s.Run.Started) < Patience() {
		return observation{workspace: s.workspace, starting: true}, nil
	}
	err = s.agentPane.Observe(ctx, &s.View, seen.asked, seen.live)
	return s, err
}

// unlooked reports whether iw could read the agent's screen, and has not seen it.
func (s observation) unlooked(p *project.Project) bool {
	_, able := s.agentPane.Backend.(port.Viewer)
	return able && s.Running() && s.Sight.Taken.IsZero() && p.Config.Kinds.Of(s.Kind).Screen.Exist()
}

// patience is longer for an agent that is starting up, if there is reason to expect a state from it.
func (s observation) patience(p *project.Project) time.Duration {
	r := s.Run
	if r == nil || !r.Finished.IsZero() {
		return Patience()
	}
	if s.ByScreen || s.Sight.OwnProgram || r.Launched && !r.Turn.Sent.After(r.Started) && (s.Listed != nil || agent.Installed(p.Config.Kinds, s.Kind)) {
		return slowStart * Patience()
	}
	return Patience()
}

func (s observation) readyForMessage(p *project.Project) bool {
	patience := Patience()
	if s.ByScreen || s.Sight.OwnProgram {
		patience = s.patience(p)
	}
	return s.ReadyForMessage(time.Now(), patience)
}

// awaitAgent gives an agent that is being launched the time to come up, and to be ready.
func awaitAgent(ctx context.Context, p *project.Project, caller *op.Caller, checkout *project.Checkout, pane port.PaneID, ready func(observation) bool) (s observation, err error) {
	told := false
	failed := watchAgents(ctx, p, []*project.Checkout{checkout}, func(seen listing) bool {
		s, err = observe(ctx, p, checkout, pane, seen)
		if s.starting && !told && checkout.Hooks().Setup().State == hooks.SetupRunning {
			told = true
			caller.Emit(AwaitingSetup{Key: checkout.Key})
		}
		return err != nil || !s.starting && ready(s)
	})
	return s, cmp.Or(failed, err)
}

// ActionOnItsWay reports whether an action is queued, or has been taken by a launcher
// that has yet to enter it in the record.
func ActionOnItsWay(checkout *project.Checkout) bool {
	site := checkout.Hooks()
	if site.Queued() {
		return true
	}
	launcher, launching := launcherOf(site)
	record, _ := checkout.AgentDir().Read() // whoever needs more of it tells of a failure
	return launching && record.Of(launcher) == nil
}

// launcherOf is the process that took the latest action, and whether that lives and is past setup.
func launcherOf(site hooks.StateDir) (proc.ID, bool) {
	pid, alive := site.LauncherPID(hooks.MainSlot)
	launcher, _ := proc.Identify(pid)
	return launcher, alive && site.Setup().State != hooks.SetupRunning
}

// pendingAction reports whether an action is on its way to the workspace, or else
// why a queued one is not. The launcher is set once it has taken the action.
func pendingAction(ctx context.Context, checkout *project.Checkout) (launcher proc.ID, coming bool, stuck error) {
	site := checkout.Hooks()
	queued := site.Queued()
	delivering := queued && site.Progress(hooks.MainSlot) == hooks.Delivering
	_, alive := site.LauncherPID(hooks.MainSlot)
	switch {
	case !queued:
		launcher, coming = launcherOf(site)
		return launcher, coming, nil
	case !delivering && site.Setup().State == hooks.SetupFailed:
		return proc.ID{}, false, site.AwaitSetup(ctx)
	case delivering || alive || !site.Queued():
		return proc.ID{}, true, nil
	}
	return proc.ID{}, false, fault.New(codeNoAgent, "The agent of %s never started", checkout.Key).WithHint("'iw open %s' tries again", checkout.Key)
}

func noAgent(checkout *project.Checkout, format string, args ...any) error {
	return fault.New(codeNoAgent, format, args...).
		WithHint("Start one with 'iw open %s --agent NAME'. One of a kind that iw does not know shows once it runs 'iw agent report'", checkout.Key)
}

// exitedError is for talking to an agent that has ended. The consequence follows its first words.
func exitedError(key, kind, consequence string) error {
	return fault.New(codeNoAgent, "%s has exited in %s%s", kind, key, consequence).
		WithHint("Go on with its conversation with 'iw open %[1]s --resume', or start anew with 'iw open %[1]s --agent NAME'", key)
}
