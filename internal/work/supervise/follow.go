package supervise

import (
	"context"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/agent/transcript"
	"github.com/iterative-works/iw/internal/event"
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
	agentPane
	self     proc.ID
	observer *agent.Observer
	history  *history

	// run is as it was after the last look, at the time looked.
	run    agent.Run
	looked time.Time
	// published is what the backend was last told, or empty.
	published port.AgentState
	// restoreName gives the window its own name back. It is nil until the window has been named.
	restoreName func(context.Context)
}

func newFollower(pane agentPane, run agent.Run, kinds profile.Catalog, key string, emit func(event.Event)) *follower {
	record, _ := pane.stateDir.Read() // without it, the first turn counts a resumed conversation's tokens too
	counted := map[string]transcript.Tally{}
	maps.Copy(counted, record.Tallies)
	return &follower{
		agentPane: pane, self: run.Owner, run: run,
		observer: &agent.Observer{Backend: pane.backend, Kinds: kinds},
		history:  &history{key: key, dir: pane.dir, emit: emit, underRun: pane.underRun, counted: counted},
	}
}

func (f *follower) follow(ctx context.Context) {
	watching, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	// A backend that detects agents keeps their states without a time or a history.
	var changes <-chan struct{}
	if watcher, able := f.backend.(port.Watcher); able && agent.Detects(f.backend, f.run.Kind) {
		changes = watcher.Watch(watching)
	}
	for {
		f.nameWindow(ctx)
		listed := false
		select {
		case <-ctx.Done():
			return
		case <-changes:
			listed = true
		case <-time.After(busyPause):
		}
		record, err := f.stateDir.Read()
		if err != nil || record.Of(f.self) == nil {
			return
		}
		if listed || f.due(record) {
			f.look(ctx, record, listed)
		}
		neverListed := f.run.Seq == 0 && time.Since(f.run.Started) > startUpTime
		if f.run.Recognised || f.run.Report != "" || neverListed {
			stopWatching()
			changes = nil
		}
	}
}

// nameWindow names the window for the agent's kind, as soon as that is known.
func (f *follower) nameWindow(ctx context.Context) {
	if namer, able := f.backend.(port.WindowNamer); able && f.run.Kind != "" && f.restoreName == nil {
		f.restoreName = namer.NameWindow(context.WithoutCancel(ctx), f.pane.ID, f.run.Kind)
	}
}

// due reports whether it is time for another look.
func (f *follower) due(record agent.Record) bool {
	run := record.Of(f.self)
	starting := time.Since(run.Started) < startUpTime && run.Current != port.Idle
	readable := (run.Kind == "" && starting) || f.observer.Kinds.Of(run.Kind).Screen.Exist()
	switch {
	case run.State != f.run.State: // another process has recorded something
		return true
	case readable && writtenSince(run.Transcript, f.looked): // the user may have typed a message
		return true
	case readable && (starting || run.Current == port.Working || run.Unanswered()):
		return true
	}
	return (readable || run.Finished.After(record.Looked)) && time.Since(f.looked) >= restPause
}

func writtenSince(path string, since time.Time) bool {
	info, err := os.Stat(path)
	return err == nil && info.ModTime().After(since)
}

// look observes the agent once, with the backend's view if listed is set.
func (f *follower) look(ctx context.Context, record agent.Record, listed bool) {
	stored := *record.Of(f.self)
	f.pane = port.Pane{ID: stored.Pane}
	if listed {
		f.list(ctx)
	}
	panes := []port.Pane{f.pane}
	observations := f.observer.Look(ctx, agent.Subject{StateDir: f.stateDir, Dir: f.dir, Panes: panes})
	views := record.Views(panes, observations[f.stateDir], agent.Host())
	n := slices.IndexFunc(views, func(v agent.View) bool { return v.Run != nil && v.Run.Owner == f.self })
	if n < 0 || !views[n].Running() {
		return
	}
	view := views[n]
	f.repeatMissedResize(view)
	// Without its listing, iw knows less of an unreadable screen than a backend that detects.
	if view.State == port.Unknown && view.ByScreen && view.Observation.Detected && !listed {
		f.looked = time.Now()
		return
	}
	saved, err := f.stateDir.Save(ctx, view)
	if err != nil || view.AwaitsRedraw(time.Now()) {
		return // the next look follows soon
	}
	// Another command may have recorded the same end first, with its own time. That is no second turn.
	if saved.After.Owner == f.self {
		view.Run.Finished = saved.After.Finished
	}
	if view.ByScreen {
		f.publish(ctx, view, stored.Report != f.run.Report)
	}
	if view.Observation.Watched && view.Run.Finished.After(record.Looked) {
		f.stateDir.MarkSeen(ctx)
	}
	f.history.tell(view)
	f.run = *view.Run
	f.looked = time.Now()
}

// repeatMissedResize sends the resize signal again to a starting agent whose screen iw cannot read.
// An agent that has missed that signal draws for the old size, and iw then finds no input box.
func (f *follower) repeatMissedResize(view agent.View) {
	unreadable := view.Observation.HasRules && !view.Observation.Screen.HasInputOrQuestion()
	if !unreadable || time.Since(view.Run.Started) > startUpTime {
		return
	}
	if fg, err := proc.ForegroundOf(view.Run.Terminal.PID); err == nil {
		fg.RepeatResize()
	}
}

// end records the agent's exit, unless its terminal was cut off: iw open --all resumes
// such a run, and the next supervisor tells of its turn. It reports whether the action was an agent.
func (f *follower) end(ctx context.Context, cutOff, crashed bool) bool {
	if f.restoreName != nil {
		f.restoreName(ctx)
	}
	record, _ := f.stateDir.Read()
	run := record.Of(f.self)
	if run == nil {
		return f.run.Kind != ""
	}
	// Without its terminal, the pane's id may be another's by now.
	f.pane.ID = run.Pane
	if (run.Report != "" || f.published != "") && run.Terminal.Alive() {
		_ = f.tellBackend(ctx, run.Kind, port.Exited)
	}
	if !cutOff {
		// Unrecorded, the exit still shows as a dead owner.
		if change, err := f.stateDir.Note(ctx, f.self, agent.Exited{Crashed: crashed}); err == nil && run.Kind != "" {
			run = &change.After
		}
	}
	if run.Kind != "" {
		f.history.tell(agent.View{Kind: run.Kind, State: port.Exited, Run: run, Interrupted: run.InTurn() && !cutOff})
	}
	return run.Kind != ""
}

// list brings the pane and its workspace up to date. If it fails, the next signal tries again.
func (f *follower) list(ctx context.Context) {
	lister, able := f.backend.(port.Lister)
	if !able {
		return
	}
	all, _ := lister.List(ctx)
	for _, workspace := range all {
		if n := slices.IndexFunc(workspace.Panes, func(p port.Pane) bool { return p.ID == f.pane.ID }); n >= 0 {
			f.workspace = workspace
			f.pane = workspace.Panes[n]
		}
	}
}

// publish gives the backend the state that iw has worked out. One that detects agents keeps
// its own view, unless hooks have overruled that: they miss a denial and Esc.
func (f *follower) publish(ctx context.Context, view agent.View, hookHasRun bool) {
	agents, able := f.backend.(port.Agents)
	upToDate := f.published == view.State && !hookHasRun
	if !able || upToDate || (view.Observation.Detected && view.Run.Report == "") {
		return
	}
	if agents.ReportAgent(ctx, f.pane.ID, view.Kind, view.State) == nil {
		f.published = view.State
	}
}
