package supervise

import (
	"context"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/port"
)

// How often a supervised agent is looked at. A command that waits for it looks by itself.
const (
	busyPause = 500 * time.Millisecond
	restPause = 2 * time.Second
	// startUpTime is how long an action may take to show itself as an agent that can be read.
	startUpTime = time.Minute
)

// follower records what nobody else may be there to see: when a state began, which
// conversation it is, and whether the user has looked at a finished turn.
type follower struct {
	AgentPane
	self     proc.ID
	observer *agent.Observer
	// published is what the backend was last told, and the agent's own report at that time.
	published struct{ state, report port.AgentState }
}

func (p AgentPane) follow(ctx context.Context, self proc.ID, kinds profile.Catalog, kind string) {
	f := follower{AgentPane: p, self: self, observer: &agent.Observer{Backend: p.Backend, Kinds: kinds}}
	watching, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	// A backend that detects agents keeps their states without a time or a history.
	var changes <-chan struct{}
	if watcher, able := p.Backend.(port.Watcher); able && Detects(p.Backend, kind) {
		changes = watcher.Watch(watching)
	}
	for pause := busyPause; ; {
		listed := false
		select {
		case <-ctx.Done():
			return
		case <-changes:
			listed = true
		case <-time.After(pause):
		}
		run, found := f.step(ctx, listed)
		if !found {
			return
		}
		young := time.Since(run.Started) < startUpTime
		if run.Recognised || run.Reported || run.Learnt.IsZero() && !young {
			stopWatching()
			changes = nil
		}
		pause = restPause
		if run.State == port.Working || young && (run.State != port.Idle || run.Turn.Unanswered) {
			pause = busyPause
		}
	}
}

// step takes one look, with the backend's view if listed is set. It gives the run,
// unless that or its worktree has gone.
func (f *follower) step(ctx context.Context, listed bool) (agent.Run, bool) {
	record, err := f.StateDir.Read()
	run := record.Of(f.self)
	if err != nil || run == nil {
		return agent.Run{}, false
	}
	unseen := run.Finished.After(record.Looked)
	readable := run.Kind == "" && time.Since(run.Started) < startUpTime || f.observer.Kinds.Of(run.Kind).Screen.Exist()
	if !listed && !unseen && !readable {
		return *run, true
	}
	asked := time.Now()
	f.Pane = port.Pane{ID: run.Pane}
	if listed {
		f.list(ctx)
	}
	panes := []port.Pane{f.Pane}
	sights := f.observer.Look(ctx, agent.Subject{StateDir: f.StateDir, Dir: f.Dir, Panes: panes})
	views := record.Views(panes, sights, agent.Host())
	n := slices.IndexFunc(views, func(v agent.View) bool { return v.Run != nil && v.Run.Owner == f.self })
	if n < 0 || !views[n].Running() {
		return *run, true
	}
	view := views[n]
	// Without its listing, iw knows less of an unreadable screen than a backend that detects.
	blind := view.ByScreen && view.State == port.Unknown && !listed && Detects(f.Backend, view.Kind)
	if !blind && f.Observe(ctx, &view, asked, true) == nil && view.ByScreen {
		f.publish(ctx, view, run.Report)
	}
	if view.Sight.Watched && view.Run.Finished.After(record.Looked) {
		f.StateDir.MarkSeen(ctx)
	}
	return *view.Run, true
}

// list brings the pane and its workspace up to date. If it fails, the next signal tries again.
func (f *follower) list(ctx context.Context) {
	lister, able := f.Backend.(port.Lister)
	if !able {
		return
	}
	all, _ := lister.List(ctx)
	for _, workspace := range all {
		if n := slices.IndexFunc(workspace.Panes, func(p port.Pane) bool { return p.ID == f.Pane.ID }); n >= 0 {
			f.Workspace = workspace
			f.Pane = workspace.Panes[n]
		}
	}
}

// publish gives the backend the state on the screen. One that detects agents keeps
// its own view, unless hooks have overruled that: they miss a denial and Esc.
func (f *follower) publish(ctx context.Context, view agent.View, report port.AgentState) {
	agents, able := f.Backend.(port.Agents)
	told := f.published.state == view.State && f.published.report == report
	if !able || told || Detects(f.Backend, view.Kind) && !view.Run.Reported {
		return
	}
	_ = f.StateDir.Update(ctx, func(r *agent.Record) error { // the next look tries again
		run := r.Of(f.self)
		if run == nil || run.State != view.State {
			return nil
		}
		err := agents.ReportAgent(ctx, f.Pane.ID, view.Kind, view.State)
		if err == nil {
			run.Reported = true
			f.published.state = view.State
			f.published.report = report
		}
		return err
	})
}
