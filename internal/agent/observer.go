package agent

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/agent/transcript"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/port"
)

// Subject is a worktree with the panes in which its agents may run.
type Subject struct {
	StateDir StateDir
	Dir      string
	// Panes are those of its workspace. Guests are panes of other workspaces whose folder is in the worktree.
	Panes, Guests []port.Pane
}

// Observer looks at the agents on one server. It writes nothing, and sends them
// nothing. It remembers what it has read, so that looking again is cheap.
type Observer struct {
	Backend port.Backend
	Kinds   profile.Catalog

	mu     sync.Mutex
	finder transcript.Finder
	panes  map[paneOf]*paneMemory
	// statuses are the status files that the present look has read, by the globs that led to them.
	statuses map[string][]transcript.Status
}

// paneOf is a pane as one worktree sees it. It may be that worktree's own, and another's guest.
type paneOf struct {
	worktree StateDir
	pane     port.PaneID
}

// paneMemory is what earlier looks at a pane found.
type paneMemory struct {
	// terminal is the pane's first process.
	terminal proc.ID
	// leader is that of the last job that was an agent, of this kind.
	leader proc.ID
	kind   string

	agent agentMemory
}

// agentMemory is what earlier looks found of one agent.
type agentMemory struct {
	owner   proc.ID
	kind    string
	screen  port.Screen
	reading screen.Reading
	// statusPID is the process whose status file is the agent's.
	statusPID int
	search    searchMemory
}

// target is a running agent whose screen is to be read.
type target struct {
	view    View
	subject Subject
	record  Record
	// processes is what the pane's processes have shown.
	processes Observation
}

// Look observes each agent of the subjects, with one request to the backend. If that
// cannot show screens, or fails to, there are no observations.
func (o *Observer) Look(ctx context.Context, subjects ...Subject) map[StateDir]Observations {
	viewer, able := o.Backend.(port.Viewer)
	if !able {
		return nil
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.remember(subjects)
	var targets []target
	var panes []port.PaneID
	for _, subject := range subjects {
		for _, t := range o.agentsOf(ctx, subject) {
			targets = append(targets, t)
			panes = append(panes, t.view.Pane)
		}
	}
	if len(panes) == 0 {
		return nil
	}
	taken := time.Now()
	screens, _ := viewer.Screens(ctx, panes...)
	found := map[StateDir]Observations{}
	for _, t := range targets {
		if found[t.subject.StateDir] == nil {
			found[t.subject.StateDir] = Observations{}
		}
		if shown, open := screens[t.view.Pane]; open {
			found[t.subject.StateDir][t.view.Pane] = o.read(t, shown, taken)
		}
	}
	return found
}

// remember keeps a memory for each of the subjects' panes, and for no other.
func (o *Observer) remember(subjects []Subject) {
	kept := map[paneOf]*paneMemory{}
	for _, subject := range subjects {
		for _, pane := range slices.Concat(subject.Panes, subject.Guests) {
			key := paneOf{subject.StateDir, pane.ID}
			kept[key] = cmp.Or(o.panes[key], &paneMemory{})
		}
	}
	o.panes = kept
	o.statuses = map[string][]transcript.Status{}
}

// agentsOf finds a worktree's running agents. In a guest pane, only the process of a known kind counts.
func (o *Observer) agentsOf(ctx context.Context, subject Subject) []target {
	record, _ := subject.StateDir.Read() // without it, the processes and the backend are all there is
	processes := Observations{}
	for _, pane := range slices.Concat(subject.Panes, subject.Guests) {
		processes[pane.ID] = o.inspectProcesses(ctx, pane, record.In(pane.ID), o.panes[paneOf{subject.StateDir, pane.ID}])
	}
	guests := slices.DeleteFunc(slices.Clone(subject.Guests), func(pane port.Pane) bool { return processes[pane.ID].Owner == proc.ID{} })
	var targets []target
	for _, view := range record.Views(slices.Concat(subject.Panes, guests), processes, Host()) {
		if view.Running() {
			targets = append(targets, target{view, subject, record, processes[view.Pane]})
		}
	}
	return targets
}

// read completes an observation from the screen, the status file and the transcripts, in that
// order: the transcript of a turn that the others show to be over is then no older than they are.
func (o *Observer) read(t target, shown port.Screen, taken time.Time) Observation {
	kind := o.Kinds.Of(t.view.Kind)
	seen := t.processes
	seen.Taken = taken
	seen.Kind = t.view.Kind
	seen.Owner = proc.ID{}
	if t.view.Run != nil {
		seen.Owner = t.view.Run.Owner
	}
	memory := &o.panes[paneOf{t.subject.StateDir, t.view.Pane}].agent
	if memory.owner != seen.Owner || memory.kind != seen.Kind {
		*memory = agentMemory{owner: seen.Owner, kind: seen.Kind}
	}
	if memory.screen != shown {
		memory.screen = shown
		memory.reading = kind.Screen.Read(shown)
	}
	seen.HasRules = kind.Screen.Exist()
	seen.Screen = memory.reading
	seen.Watched = shown.Watched
	seen.Detected = Detects(o.Backend, seen.Kind)
	if t.view.Run == nil {
		return seen
	}

	run := *t.view.Run
	if run.Globs == nil {
		run.Globs = kind.Transcript.Globs(string(t.subject.StateDir))
	}
	seen.Status = o.statusOf(run, kind.Transcript, t.subject.Dir, memory)
	if run.readsScreen(seen) {
		busy := seen.Screen.Working || Busy(seen.Status.State)
		query := conversationQuery{rules: kind.Transcript, run: run, dir: t.subject.Dir, record: t.record, session: seen.Status.Session, busy: busy}
		seen.ExpectsTranscript = seen.OwnProgram && len(run.Globs) > 0
		seen.Conversation = query.findAndCount(&o.finder, &memory.search)
	}
	return seen
}

// statusOf is zero unless a process of the run keeps a status file.
func (o *Observer) statusOf(run Run, rules transcript.Rules, dir string, memory *agentMemory) transcript.Status {
	key := run.Kind + strings.Join(run.Globs, "\x00")
	if _, read := o.statuses[key]; !read {
		o.statuses[key] = rules.Statuses(run.Globs)
	}
	for _, status := range o.statuses[key] {
		candidate := status.Changed.After(run.Started) && paths.Within(dir, status.Dir)
		if status.PID == memory.statusPID || (candidate && proc.InFront(status.PID, run.Terminal.PID)) {
			memory.statusPID = status.PID
			return status
		}
	}
	return transcript.Status{}
}

// Detects reports whether the backend looks for agents by itself.
func Detects(backend port.Backend, kind string) bool {
	agents, ok := backend.(port.Agents)
	return ok && kind != "" && len(agents.AgentEnv(kind)) > 0
}
