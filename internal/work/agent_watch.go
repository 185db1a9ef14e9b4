package work

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/port"
)

const codeNoAgent fault.Code = "no_agent"

// agentPatience is how long an agent may take to show a state, or to react to a message.
func agentPatience() time.Duration {
	if limit, err := time.ParseDuration(os.Getenv("IW_AGENT_TIMEOUT")); err == nil && limit > 0 {
		return limit
	}
	return 10 * time.Second
}

// listing is the backend's workspaces at one moment.
type listing struct {
	all   []port.Workspace
	asked time.Time
	// live is set when an earlier listing has been followed up to this one.
	live bool
}

// watchAgents calls look until that returns true. It asks the backend only when
// that signals, or one of the issues' agents comes or goes; in between, look
// has their records and the clock to go by.
func (p *Project) watchAgents(ctx context.Context, issues []*Issue, look func(listing) bool) error {
	watcher, err := port.Need[port.Watcher](p.Backend, "watch agents")
	if err != nil {
		return err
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
		if now := liveOwners(issues); stale || !slices.Equal(now, owners) {
			seen, owners = listing{asked: time.Now(), live: signals != nil}, now
			if seen.all, err = p.workspaces(ctx); err != nil {
				return err
			}
		}
		if look(seen) {
			return nil
		}
		if stale = signals == nil; stale { // a change may have come before the watch
			signals = watcher.Watch(ctx)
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

func liveOwners(issues []*Issue) (alive []proc.ID) {
	for _, issue := range issues {
		record, _ := issue.agentSite().Read()
		for _, run := range record.Runs {
			if run.Owner.Alive() {
				alive = append(alive, run.Owner)
			}
		}
	}
	return alive
}

// sighting is an issue's agent in a listing.
type sighting struct {
	agent.View
	seat seat
	// workspace is nil when it is closed.
	workspace *port.Workspace
	// starting is set while the agent is still to come, and View is then empty.
	starting bool
}

// sight finds the agent in the given pane or, for the empty one, the issue's own.
// It fails if there is none and none is on its way.
func (p *Project) sight(ctx context.Context, issue *Issue, pane port.PaneID, seen listing) (s sighting, err error) {
	if !paths.Exists(issue.Admin) {
		return s, p.notFound(issue.Key)
	}
	workspace, err := port.Resolve(seen.all, issue.Ref)
	if err == nil {
		s.workspace = &workspace
	} else if !errors.Is(err, port.ErrNotFound) {
		return s, err
	}
	// The record is read last, since an agent enters it as it leaves the queue.
	launcher, coming, stuck := comingAction(ctx, issue)
	record, err := issue.agentSite().Read()
	if err != nil {
		return s, err
	}
	views := record.Present(workspace.Panes, agent.Host())
	n := slices.IndexFunc(views, func(v agent.View) bool { return pane == "" || v.Pane == pane })
	running := n >= 0 && views[n].Running()
	if run := record.Of(launcher); run != nil {
		// An action of no known kind becomes an agent with its first report.
		coming = run.Kind == "" && run.State != port.Exited && !running && time.Since(run.Started) < agentPatience()
	}
	switch s.starting = coming && pane == "" && s.workspace != nil; {
	case s.starting:
		return s, nil
	case stuck != nil && !running:
		return s, stuck
	case n < 0:
		return s, noAgent(issue, "No agent is running in %s", issue.Key)
	}
	s.View = views[n]
	s.seat = seat{backend: p.Backend, workspace: workspace, pane: port.Pane{ID: s.Pane, Agent: s.Seen}, site: issue.agentSite()}
	if s.Run == nil || s.State == port.Exited {
		return s, nil
	}
	err = s.seat.see(ctx, s.Run, seen.asked, seen.live)
	if s.Run.Heard.After(seen.asked) || s.Seen != nil {
		s.State, s.Since = s.Run.State, s.Run.Since
	}
	return s, err
}

// comingAction reports whether an action is on its way to the workspace, or else
// why a queued one is not. The launcher is set once it has taken the action.
func comingAction(ctx context.Context, issue *Issue) (launcher proc.ID, coming bool, stuck error) {
	site := issue.site()
	queued := site.Queued()
	delivering := queued && site.Progress(hooks.MainSlot) == hooks.Delivering
	launcher, alive := site.Launcher(hooks.MainSlot)
	switch {
	case !queued:
		return launcher, alive && site.Setup().State != hooks.SetupRunning, nil
	case !delivering && site.Setup().State == hooks.SetupFailed:
		return proc.ID{}, false, site.AwaitSetup(ctx)
	case delivering || alive || !site.Queued():
		return proc.ID{}, true, nil
	}
	return proc.ID{}, false, fault.New(codeNoAgent, "The agent of %s never started", issue.Key).WithHint("'iw open %s' tries again", issue.Key)
}

func noAgent(issue *Issue, format string, args ...any) error {
	return fault.New(codeNoAgent, format, args...).
		WithHint("Start one with 'iw open %s --agent NAME'. One that you start yourself shows once it reports: see 'iw agent install'", issue.Key)
}
