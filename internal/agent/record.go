// Package agent knows coding agents: how one is launched and made to report, which
// ones run in a worktree, what state each is in, and when a turn is over.
//
// An Observer gathers evidence, Apply works out a State from that and from other events,
// a StateDir stores it, and a View is the result as commands see it.
package agent

import (
	"cmp"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/agent/transcript"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/port"
)

// Run is one agent in one pane: what the backend cannot tell about it.
type Run struct {
	Pane port.PaneID `json:"pane"`
	// Name is the value of --agent, if it had one.
	Name string `json:"name,omitempty"`
	// Kind is empty for an action that has not shown itself to be an agent.
	Kind string `json:"kind,omitempty"`
	// Owner lives for as long as the agent does, and Terminal for as long as its pane.
	Owner    proc.ID `json:"owner"`
	Terminal proc.ID `json:"terminal"`
	// AtPrompt is set for a state that was reported with only a shell in the pane.
	AtPrompt bool `json:"atPrompt,omitempty"`
	// Globs match the transcripts of its kind, in its own environment, and Transcript
	// is that of its conversation.
	Globs      []string `json:"globs,omitempty"`
	Transcript string   `json:"transcript,omitempty"`

	State
}

// name is what --agent calls the agent.
func (r Run) name() string { return cmp.Or(r.Name, r.Kind) }

// CutOff reports whether iw launched the agent, and its terminal vanished under it.
func (r Run) CutOff() bool {
	return r.Launched && r.Kind != "" && r.Current != port.Exited && !r.Owner.Alive() && !r.Terminal.Alive()
}

// Record is a worktree's runs, oldest first, and at most one for a pane.
type Record struct {
	Runs []Run `json:"runs"`
	// Looked is when the user last looked at a finished turn.
	Looked time.Time `json:"looked,omitzero"`
	// Shown is the questions that iw has printed. They outlast the runs.
	Shown Shown `json:"shown,omitempty"`
	// Tallies count the tokens of each of the worktree's transcripts. They outlast the runs.
	Tallies map[string]transcript.Tally `json:"tallies,omitempty"`
}

// In is the pane's run, or nil.
func (r *Record) In(pane port.PaneID) *Run {
	if n := slices.IndexFunc(r.Runs, func(run Run) bool { return run.Pane == pane }); n >= 0 {
		return &r.Runs[n]
	}
	return nil
}

// Of is the run that has this owner, or nil.
func (r *Record) Of(owner proc.ID) *Run {
	if n := slices.IndexFunc(r.Runs, func(run Run) bool { return run.Owner == owner }); n >= 0 {
		return &r.Runs[n]
	}
	return nil
}

// add adds a run, and forgets those that are over. If the last run of the same kind was
// cut short, the new one takes that turn over.
func (r *Record) add(run Run, alive func(proc.ID) bool) *Run {
	over := func(old Run) bool { return old.Pane == run.Pane || !alive(old.Owner) }
	for _, old := range slices.Backward(r.Runs) {
		if over(old) && old.Kind == run.Kind {
			run.State = Apply(run.State, replaced{old.State}, run.Started)
			break
		}
	}
	r.Runs = append(slices.DeleteFunc(r.Runs, over), run)
	return &r.Runs[len(r.Runs)-1]
}
