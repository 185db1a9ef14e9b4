package agent

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/agent/transcript"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/port"
)

// Sight is what one look at a pane shows of the agent in it.
type Sight struct {
	Taken time.Time
	Kind  string
	// Owner is that of the agent's run, or zero if only the backend knows the agent.
	Owner proc.ID
	// Unrecorded is the run of an agent that the user started, and no record has yet.
	Unrecorded *Run
	// OwnProgram is set when the kind's own program runs there, and FullScreen once
	// that has taken the terminal over. Neither is looked for in a recognised run.
	OwnProgram, FullScreen bool
	// HasRules is whether iw can read the kind's screens, and Screen what it made of this one.
	HasRules bool
	Screen   screen.Reading
	// Watched is whether the pane is in front of a user.
	Watched      bool
	Conversation Conversation
}

// Sights are those of one server's panes.
type Sights map[port.PaneID]Sight

// changeTime is when the agent came into the state that this sight is the first to
// show, or zero if nothing tells. A caller that has been polling sets live.
func (s Sight) changeTime(state port.AgentState, live bool) time.Time {
	switch {
	case live:
		return s.Taken
	case state == port.Working && s.Conversation.InTurn():
		return s.Conversation.Turn.Began
	case state == port.Idle && s.Conversation.Turn.Over:
		return s.Conversation.Modified
	}
	return time.Time{}
}

// Subject is a worktree with the panes of its workspace.
type Subject struct {
	StateDir StateDir
	Dir      string
	Panes    []port.Pane
}

// Observer looks at the agents on one server. It writes nothing, and sends them
// nothing. It remembers what it has read, so that looking again is cheap.
type Observer struct {
	Backend port.Backend
	Kinds   profile.Catalog

	mu     sync.Mutex
	finder transcript.Finder
	panes  map[port.PaneID]*paneMemory
}

// paneMemory is what earlier looks at a pane found.
type paneMemory struct {
	// terminal is the pane's first process.
	terminal proc.ID
	// agent is the leader of the last job that was an agent, of this kind.
	agent proc.ID
	kind  string

	screen  port.Screen
	reading screen.Reading
	// of is the sight's owner and kind, to which screen and search belong.
	of     Sight
	search searchMemory
}

// Look gives a sight of each agent of the subjects, from one request. If the
// backend cannot show screens, or fails to, there is none.
func (o *Observer) Look(ctx context.Context, subjects ...Subject) Sights {
	viewer, able := o.Backend.(port.Viewer)
	if !able {
		return nil
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	type target struct {
		view    View
		subject Subject
		record  Record
	}
	var targets []target
	var panes []port.PaneID
	sights := Sights{}
	o.remember(subjects)
	for _, subject := range subjects {
		record, _ := subject.StateDir.Read() // without it, the processes and the backend are all there is
		for _, pane := range subject.Panes {
			sights[pane.ID] = o.inspectProcesses(ctx, pane, record.In(pane.ID))
		}
		for _, view := range record.Views(subject.Panes, sights, Host()) {
			if view.Running() {
				targets = append(targets, target{view, subject, record})
				panes = append(panes, view.Pane)
			}
		}
	}
	if len(panes) == 0 {
		return nil
	}
	taken := time.Now()
	screens, _ := viewer.Screens(ctx, panes...)
	complete := Sights{}
	for _, t := range targets {
		shown, found := screens[t.view.Pane]
		if !found {
			continue
		}
		sight := sights[t.view.Pane]
		sight.Taken = taken
		sight.Kind = t.view.Kind
		sight.Owner = t.view.run().Owner
		complete[t.view.Pane] = o.read(sight, shown, t.view, t.subject, t.record)
	}
	return complete
}

// remember keeps a memory for each of the subjects' panes, and for no other.
func (o *Observer) remember(subjects []Subject) {
	kept := map[port.PaneID]*paneMemory{}
	for _, subject := range subjects {
		for _, pane := range subject.Panes {
			kept[pane.ID] = cmp.Or(o.panes[pane.ID], &paneMemory{})
		}
	}
	o.panes = kept
}

// read completes a sight from the screen and the transcripts. The screen comes first,
// so that the transcript of a turn that it shows to be over is no older.
func (o *Observer) read(sight Sight, shown port.Screen, view View, subject Subject, record Record) Sight {
	p := o.Kinds.Of(sight.Kind)
	memory := o.panes[view.Pane]
	if memory.of.Owner != sight.Owner || memory.of.Kind != sight.Kind {
		*memory = paneMemory{terminal: memory.terminal, agent: memory.agent, kind: memory.kind, of: sight}
	}
	if memory.screen != shown {
		memory.screen = shown
		memory.reading = p.Screen.Read(shown)
	}
	sight.HasRules = p.Screen.Exist()
	sight.Screen = memory.reading
	sight.Watched = shown.Watched
	if view.Run != nil && (Evidence{Run: *view.Run, Sight: sight}).ByScreen() {
		query := conversationQuery{rules: p.Transcript, run: *view.Run, subject: subject, others: record.Runs, busy: sight.Screen.Working}
		sight.Conversation = query.find(&o.finder, &memory.search)
	}
	return sight
}

// inspectProcesses finds the kind's program in the foreground of a pane, whose run may be nil.
func (o *Observer) inspectProcesses(ctx context.Context, pane port.Pane, run *Run) Sight {
	memory := o.panes[pane.ID]
	if run != nil && !run.AtPrompt && run.Owner.Alive() {
		if run.Recognised {
			return Sight{Owner: run.Owner}
		}
		job := proc.JobOf(run.Owner.PID)
		kind := o.kindIn(job, memory, o.Kinds.Has(run.Kind) && !run.Reported)
		return Sight{Owner: run.Owner, Kind: kind, OwnProgram: kind != "", FullScreen: kind != "" && job.Raw}
	}
	terminal, alive := o.terminalOf(ctx, pane, memory)
	if !alive {
		return Sight{}
	}
	job := proc.JobOf(terminal.PID)
	kind := o.kindIn(job, memory, false)
	if kind == "" {
		return Sight{}
	}
	owner := job.Leader.ID
	found := &Run{Pane: pane.ID, Kind: kind, Owner: owner, Terminal: terminal, Started: owner.StartTime(), State: port.Unknown}
	return Sight{Owner: owner, Kind: kind, OwnProgram: true, FullScreen: job.Raw, Unrecorded: found}
}

// terminalOf asks a backend whose listing lacks the process only about a pane in
// which it sees an agent, and only once.
func (o *Observer) terminalOf(ctx context.Context, pane port.Pane, memory *paneMemory) (proc.ID, bool) {
	if pane.PID != 0 {
		return proc.Identify(pane.PID)
	}
	if memory.terminal.Alive() {
		return memory.terminal, true
	}
	inspector, able := o.Backend.(port.Inspector)
	if !able || pane.Agent == nil {
		return proc.ID{}, false
	}
	pid, err := inspector.PanePID(ctx, pane.ID)
	terminal, alive := proc.Identify(pid)
	memory.terminal = terminal
	return terminal, err == nil && alive
}

// kindIn is the kind of agent that a job is, or empty. Unless one is expected, one behind
// a wrapper counts only once it has the terminal, since a build may run an agent too.
func (o *Observer) kindIn(job proc.Job, memory *paneMemory, expected bool) string {
	if memory.kind != "" && memory.agent == job.Leader.ID {
		return memory.kind
	}
	kind := kindRunBy(o.Kinds, job.Leader.Args)
	if kind == "" && (job.Raw || expected) && !job.Leader.AtPrompt() {
		members := job.Members()
		if n := slices.IndexFunc(members, func(p proc.Process) bool { return kindRunBy(o.Kinds, p.Args) != "" }); n >= 0 {
			kind = kindRunBy(o.Kinds, members[n].Args)
		}
	}
	memory.agent = job.Leader.ID
	memory.kind = kind
	return kind
}
