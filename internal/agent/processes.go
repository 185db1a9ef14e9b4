package agent

import (
	"context"
	"os"
	"slices"

	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/port"
)

// KindVariable has the kind of an agent that iw has launched, for all that the agent runs.
const KindVariable = "IW_AGENT_KIND"

// Ancestor is the kind of the agent in whose process tree this process runs, or empty.
// It knows those that iw has launched, the programs of known kinds, and the given runs.
func Ancestor(kinds profile.Catalog, runs []Run) string {
	if kind := os.Getenv(KindVariable); kind != "" { // which also reaches into a sandbox that hides processes
		return kind
	}
	ancestors := proc.Ancestors()
	for _, process := range proc.Others(func(pid int) bool { return slices.Contains(ancestors, pid) }) {
		if kind := kindRunBy(kinds, process.Args); kind != "" {
			return kind
		}
		for _, run := range runs {
			if run.Owner == process.ID && run.Kind != "" && !run.AtPrompt {
				return run.Kind
			}
		}
	}
	return ""
}

// inspectProcesses finds the kind's program in the foreground of a pane, whose run may be nil.
func (o *Observer) inspectProcesses(ctx context.Context, pane port.Pane, run *Run, memory *paneMemory) Observation {
	if run != nil && !run.AtPrompt && run.Owner.Alive() {
		if run.Recognised && run.HadTurn() { // its processes have no more to tell
			return Observation{Owner: run.Owner}
		}
		job := proc.JobOf(run.Owner.PID)
		kind := o.kindIn(job, memory, o.Kinds.Has(run.Kind) && run.Report == "")
		return Observation{Owner: run.Owner, Kind: kind, OwnProgram: kind != "", FullScreen: kind != "" && job.Raw}
	}
	terminal, alive := o.terminalOf(ctx, pane, memory)
	if !alive {
		return Observation{}
	}
	job := proc.JobOf(terminal.PID)
	kind := o.kindIn(job, memory, false)
	if kind == "" {
		return Observation{}
	}
	owner := job.Leader.ID
	found := &Run{Pane: pane.ID, Kind: kind, Owner: owner, Terminal: terminal, State: State{Started: owner.StartTime(), Current: port.Unknown}}
	return Observation{Owner: owner, Kind: kind, OwnProgram: true, FullScreen: job.Raw, Unrecorded: found}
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
	if memory.kind != "" && memory.leader == job.Leader.ID {
		return memory.kind
	}
	kind := kindRunBy(o.Kinds, job.Leader.Args)
	if kind == "" && (job.Raw || expected) && !job.Leader.AtPrompt() {
		members := job.Members()
		if n := slices.IndexFunc(members, func(p proc.Process) bool { return kindRunBy(o.Kinds, p.Args) != "" }); n >= 0 {
			kind = kindRunBy(o.Kinds, members[n].Args)
		}
	}
	memory.leader = job.Leader.ID
	memory.kind = kind
	return kind
}
