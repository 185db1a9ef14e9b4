package agent

import (
	"cmp"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/agent/screen"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/port"
)

// View is an agent as it is now.
type View struct {
	Kind  string
	State port.AgentState
	// Since is zero when nobody saw the state begin.
	Since time.Time
	// Pane is empty when the pane has closed.
	Pane port.PaneID
	// Run is nil for an agent that only the backend knows.
	Run *Run
	// Listed is nil while the backend knows of none.
	Listed *port.Agent

	// Sight is zero if nobody looked at the pane. ByScreen is set when iw goes by the
	// screen, and not by reports.
	Sight    Sight
	ByScreen bool
	// Failed and Unseen are about the turn that an idle agent has finished.
	Failed, Unseen bool
}

// System answers the questions that Views has about processes.
type System struct {
	Alive func(proc.ID) bool
	// AtPrompt reports whether a shell has the foreground of this process's terminal.
	AtPrompt func(proc.ID) bool
}

// Host is the System that iw runs on.
func Host() System {
	return System{Alive: proc.ID.Alive, AtPrompt: func(terminal proc.ID) bool {
		fg, err := proc.ForegroundOf(terminal.PID)
		return err != nil || fg.ShellOrHelper
	}}
}

// Views joins the record with a workspace's panes and what was seen in them. The issue's
// own agent comes first: a live one before a dead one, then one that iw launched, then the newest.
func (r Record) Views(panes []port.Pane, sights Sights, system System) []View {
	var views []View
	known := map[port.PaneID]bool{}
	for _, run := range slices.Backward(r.runsWith(panes, sights)) {
		var pane port.Pane
		if n := slices.IndexFunc(panes, func(p port.Pane) bool { return p.ID == run.Pane }); n >= 0 {
			pane = panes[n]
		}
		if view, ok := run.view(pane, system); ok {
			views = append(views, view)
			known[pane.ID] = true
		}
	}
	for _, pane := range panes {
		if a := pane.Agent; a != nil && !known[pane.ID] {
			views = append(views, View{Kind: a.Kind, State: a.State, Since: a.Since, Pane: pane.ID, Listed: a})
		}
	}
	for n, view := range views {
		views[n] = view.with(sights[view.Pane], r.Looked)
	}
	slices.SortStableFunc(views, func(a, b View) int { return a.rank() - b.rank() })
	return views
}

// runsWith is Runs, with what sights have shown to be an agent.
func (r Record) runsWith(panes []port.Pane, sights Sights) []Run {
	runs := slices.Clone(r.Runs)
	for _, pane := range panes {
		sight := sights[pane.ID]
		if found := sight.Unrecorded; found != nil && r.Of(found.Owner) == nil {
			runs = append(slices.DeleteFunc(runs, func(old Run) bool { return old.Pane == pane.ID }), *found)
		}
		for n := range runs {
			if runs[n].Owner == sight.Owner {
				runs[n].Kind = cmp.Or(runs[n].Kind, sight.Kind)
			}
		}
	}
	return runs
}

// with decides the state anew, from a sight that may be zero or of another process.
func (v View) with(sight Sight, looked time.Time) View {
	if !v.Running() {
		return v
	}
	run := v.run()
	if sight.Owner == run.Owner {
		v.Sight = sight
	}
	evidence := Evidence{Run: run, Listed: v.State, Sight: v.Sight}
	v.ByScreen = evidence.ByScreen()
	if state := evidence.State(); state != v.State || v.ByScreen {
		v.State = state
		v.Since = v.Sight.changeTime(state, false)
		if state == run.State {
			v.Since = cmp.Or(run.Since, v.Since)
		}
	}
	v.Failed = evidence.Failed()
	finished := evidence.finished()
	v.Unseen = v.State == port.Idle && finished.After(looked) && !v.Sight.Watched
	return v
}

// Question is the dialog on the agent's screen, or nil.
func (v View) Question() *screen.Question {
	if v.State != port.Blocked {
		return nil
	}
	return v.Sight.Screen.Question
}

// Running reports whether there is a program in a pane to talk to.
func (v View) Running() bool {
	return v.State != port.Exited && v.Pane != "" && (v.Run == nil || !v.Run.AtPrompt)
}

// Following corrects v for a caller whose previous view was before. If that agent
// has died since, it is Exited: what the backend still lists in its pane is an old
// state or another agent's, and must not count as the end of its turn.
func (v View) Following(before View, system System) View {
	if v.Run == nil && before.Run != nil && v.Pane == before.Pane && !system.Alive(before.Run.Owner) {
		return View{Kind: before.Kind, State: port.Exited, Pane: v.Pane}
	}
	return v
}

func (v View) rank() int {
	switch {
	case v.State == port.Exited:
		return 3
	case !v.Running():
		return 2
	case v.Run == nil || !v.Run.Launched:
		return 1
	}
	return 0
}

// listingLag is how long a backend may go on listing an agent that has ended.
const listingLag = 10 * time.Second

// supersededBy reports whether the agent that the backend sees in the pane has
// replaced this run, which has ended or was only a shell. It may instead be this run
// still: a backend keeps a report for ever, and takes a moment to see a process end.
func (r Run) supersededBy(listed port.Agent, system System) bool {
	if !system.Alive(r.Terminal) {
		return true
	}
	ownReport := r.Reported && listed.State == r.State
	justEnded := r.State == port.Exited && listed.Kind == r.Kind && time.Since(r.Since) < listingLag
	return !ownReport && !justEnded && !system.AtPrompt(r.Terminal)
}

// view returns false if the run is no agent, or another has taken its place.
func (r Run) view(pane port.Pane, system System) (View, bool) {
	listed := pane.Agent
	v := View{Kind: r.Kind, State: port.Unknown, Pane: pane.ID, Run: &r, Listed: listed}
	dead := !system.Alive(r.Owner)
	if listed != nil && (dead || r.AtPrompt) && r.supersededBy(*listed, system) {
		return v, false
	}
	if dead || r.State == port.Exited {
		v.State = port.Exited
		if r.State == port.Exited {
			v.Since = r.Since
		}
		return v, v.Kind != ""
	}
	if listed != nil {
		v.Kind = cmp.Or(r.Kind, listed.Kind)
		v.State = listed.State
		v.Since = listed.Since
	}
	if v.Since.IsZero() && v.State == r.State && (r.Seq == 0 || listed == nil || r.Seq == listed.Seq) {
		v.Since = r.Since
	}
	return v, v.Kind != ""
}
