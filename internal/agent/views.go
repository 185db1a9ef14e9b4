package agent

import (
	"cmp"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/agent/transcript"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/port"
)

// System answers the questions that Views has about processes and the time.
type System struct {
	Alive func(proc.ID) bool
	// AtPrompt reports whether a shell has the foreground of this process's terminal.
	AtPrompt func(proc.ID) bool
	Now      time.Time
}

// Host is the System that iw runs on.
func Host() System {
	return System{Alive: proc.ID.Alive, Now: time.Now(), AtPrompt: func(terminal proc.ID) bool {
		fg, err := proc.ForegroundOf(terminal.PID)
		return err != nil || fg.ShellOrHelper
	}}
}

// Views joins the record with a worktree's panes and what was observed in them. The issue's
// main agent comes first: a live one before a dead one, then one that iw launched, then the newest.
func (r Record) Views(panes []port.Pane, observations Observations, system System) []View {
	r.Runs = slices.Clone(r.Runs)
	for _, pane := range panes {
		if found := observations[pane.ID].Unrecorded; found != nil && r.Of(found.Owner) == nil {
			r.add(*found, system.Alive)
		}
	}
	var views []View
	known := map[port.PaneID]bool{}
	for _, run := range slices.Backward(r.Runs) {
		var pane port.Pane
		if n := slices.IndexFunc(panes, func(p port.Pane) bool { return p.ID == run.Pane }); n >= 0 {
			pane = panes[n]
		}
		if run.supersededIn(pane, system) {
			continue
		}
		if view := r.view(run, pane, observations[pane.ID], system); view.Kind != "" {
			views = append(views, view)
			known[pane.ID] = true
		}
	}
	for _, pane := range panes {
		if pane.Agent != nil && !known[pane.ID] {
			view := r.view(Run{State: State{Current: port.Unknown}}, pane, observations[pane.ID], system)
			view.Run = nil
			view.unsaved = false
			views = append(views, view)
		}
	}
	tokens := r.tokens(views)
	for n := range views {
		views[n].Tokens = tokens
	}
	slices.SortStableFunc(views, func(a, b View) int { return a.rank() - b.rank() })
	return views
}

// Followed is Views from the record alone. It has the agents whose state is kept up to date, by
// a supervisor or by their own reports, apart from one that has outlived its pane.
func (r Record) Followed(system System) (views []View) {
	for _, run := range slices.Backward(r.Runs) {
		keptUpToDate := run.Launched || run.Report != ""
		if run.Kind != "" && keptUpToDate && (system.Alive(run.Terminal) || !system.Alive(run.Owner)) {
			views = append(views, r.view(run, port.Pane{ID: run.Pane}, Observation{}, system))
		}
	}
	slices.SortStableFunc(views, func(a, b View) int { return a.rank() - b.rank() })
	return views
}

// view brings a run up to date with an observation, which may be zero or of another
// process. A run without an owner stands for an agent that only the backend knows.
func (r Record) view(run Run, pane port.Pane, o Observation, system System) View {
	v := View{Kind: run.Kind, Pane: pane.ID, Run: &run}
	if run.Current == port.Exited || (run.Owner != proc.ID{} && !system.Alive(run.Owner)) {
		v.State = port.Exited
		v.Interrupted = run.cutShort()
		if run.Current == port.Exited {
			v.Since = run.Since
		}
		return v
	}
	if pane.ID == "" {
		v.State = port.Unknown
		return v
	}
	if o.Owner != run.Owner {
		o = Observation{}
	}
	o.Listed = pane.Agent
	if o.Listed != nil {
		o.Kind = cmp.Or(o.Kind, o.Listed.Kind)
	}
	v.Observation = o
	v.observed = cmp.Or(o.Taken, system.Now)
	before := run.apply(o, v.observed).Before
	v.unsaved = run.State != before.State || run.Kind != before.Kind || run.Transcript != before.Transcript

	v.Kind = run.Kind
	v.State = run.Current
	v.ByScreen = run.readsScreen(o)
	if !run.Since.Equal(v.observed) { // otherwise nobody saw the state begin
		v.Since = run.Since
	}
	v.describeTurn(r.Looked)
	return v
}

// tokens adds up the worktree's transcripts, with the newest count of those in view.
func (r Record) tokens(views []View) (sum transcript.Tokens) {
	counts := map[string]transcript.Tokens{}
	for path, tally := range r.Tallies {
		counts[path] = tally.Tokens()
	}
	for _, v := range views {
		if conversation := v.Observation.Conversation; conversation.Path != "" {
			counts[conversation.Path] = conversation.Tally.Tokens()
		}
	}
	for _, count := range counts {
		sum = sum.Plus(count)
	}
	return sum
}

// listingLag is how long a backend may go on listing an agent that has ended.
const listingLag = 10 * time.Second

// supersededIn reports whether the run has ended or was only a shell, and the backend sees
// another agent in its pane. What the backend lists may instead be this run still: it
// keeps a report for ever, and takes a moment to see a process end.
func (r Run) supersededIn(pane port.Pane, system System) bool {
	listed := pane.Agent
	switch {
	case listed == nil || (system.Alive(r.Owner) && !r.AtPrompt):
		return false
	case !system.Alive(r.Terminal):
		return true
	}
	ownReport := (r.Report != "" || r.Recognised) && listed.State == r.Current
	justEnded := r.Current == port.Exited && listed.Kind == r.Kind && system.Now.Sub(r.Since) < listingLag
	return !ownReport && !justEnded && !system.AtPrompt(r.Terminal)
}
