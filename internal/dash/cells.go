package dash

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/list"
	"github.com/iterative-works/iw/port"
)

// A cell is empty when there is nothing to say, and unknown when iw could not find out.
const unknown = "?"

func stateStyle(state port.AgentState) ui.Style {
	switch state {
	case port.Blocked:
		return ui.Bold + ";" + ui.Red
	case port.Working:
		return ui.Yellow
	case port.Idle:
		return ui.Green
	default:
		return ui.Dim
	}
}

func agentCell(r list.Row, now time.Time) ui.Line {
	if r.Agent == nil {
		return nil
	}
	state := string(r.Agent.State)
	if r.Agent.Since != nil {
		state += " " + ui.Age(now.Sub(*r.Agent.Since))
	}
	style := stateStyle(r.Agent.State)
	switch {
	case r.Agent.Delay != nil:
		style = ui.Red
	case r.Agent.Interrupted:
		state += " interrupted"
		style = ui.Red
	case r.Agent.Failed:
		state += " failed"
		style = ui.Red
	}
	if r.Agent.BackgroundJobs {
		state += " +job"
	}
	if r.Unseen() {
		state += " new"
		style = ui.Bold + ";" + style
	}
	if r.Agent.Delay != nil {
		state += ", " + r.Agent.Delay.String()
	}
	return ui.Text(style, state)
}

func kindCell(r list.Row) ui.Line {
	if r.Agent == nil {
		return nil
	}
	return ui.Text("", r.Agent.Kind)
}

func setupCell(r list.Row) ui.Line {
	switch state := *r.Setup; state {
	case hooks.SetupNone:
		return nil
	case hooks.SetupFailed:
		return ui.Text(ui.Bold+";"+ui.Red, string(state))
	case hooks.SetupDone:
		return ui.Text(ui.Dim, string(state))
	default:
		return ui.Text(ui.Yellow, string(state))
	}
}

// counted is empty for zero.
func counted(style ui.Style, format string, n int) ui.Line {
	if n == 0 {
		return nil
	}
	return ui.Text(style, fmt.Sprintf(format, n))
}

func changesCell(r list.Row) ui.Line {
	c := r.Changes
	switch {
	case c == nil && r.Problem == nil:
		return nil
	case c == nil && r.Problem.Code == project.CodeNotFound:
		return ui.Text(ui.Red, "missing")
	case c == nil:
		return ui.Text(ui.Red, "broken")
	}
	return ui.Join(" ", ui.Text(ui.Magenta, valueOf(c.Operation)), counted(ui.Red, "!%d", c.Conflicted),
		counted(ui.Green, "+%d", c.Staged), counted(ui.Yellow, "~%d", c.Modified), counted(ui.Cyan, "?%d", c.Untracked))
}

func branchCell(r list.Row) ui.Line {
	if r.Branch == nil {
		return ui.Text(ui.Dim, "(detached)")
	}
	return ui.Text("", *r.Branch)
}

// workspaceCell spells out only a name that the key does not imply.
func workspaceCell(r list.Row) ui.Line {
	w := r.Workspace
	switch {
	case w.Open == nil:
		return ui.Text(ui.Red, unknown)
	case !*w.Open:
		return ui.Text(ui.Dim, "closed")
	case !*w.Owned:
		return ui.Text("", "("+w.Name+")")
	case r.Renamed():
		return ui.Text("", w.Name)
	}
	return ui.Text("", "open")
}

func portsCell(r list.Row) ui.Line {
	var each []ui.Line
	for _, name := range slices.Sorted(maps.Keys(r.Ports)) {
		each = append(each, ui.Join("", ui.Text(ui.Dim, name+":"), ui.Text("", strconv.Itoa(r.Ports[name]))))
	}
	return ui.Join(" ", each...)
}

func ageCell(r list.Row, now time.Time) ui.Line {
	if r.Commit == nil {
		return nil
	}
	return ui.Text(ui.Dim, ui.Age(now.Sub(r.Commit.Time)))
}

func subjectCell(r list.Row) ui.Line { return ui.Text("", valueOf(r.Commit).Subject) }

func valueOf[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

// stageCell is how far iw run has brought the issue.
func stageCell(r list.Row) ui.Line {
	switch {
	case r.Run == nil:
		return nil
	case r.Run.Parked():
		return ui.Text(ui.Bold+";"+ui.Red, string(r.Run.Stage))
	}
	return ui.Text("", string(r.Run.Stage))
}
