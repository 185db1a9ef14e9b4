package list

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/port"
)

// addWorkspaces fills in all that needs no git, and publishes the rows.
func (o *Overview) addWorkspaces(ctx context.Context, rows []Row, problems []error) {
	if len(rows) == 0 {
		o.publish(rows, problems)
		return
	}
	addHosted(rows)
	var snapshot project.Snapshot
	for _, row := range rows {
		snapshot.Add(row.project, row.checkout)
	}
	snapshot.Ask(ctx)
	reserved, portsErr := project.ReservedPorts()
	problems = append(problems, portsErr)

	// Locate writes to a checkout, and Inspect may be reading the rows' own at this moment. So it gets copies.
	checkouts := make([]project.Checkout, len(rows))
	found := make([]project.Whereabouts, len(rows))
	taken := map[workspaceID]bool{}
	for n, row := range rows {
		checkouts[n] = *row.checkout
		found[n] = snapshot.Locate(row.project, &checkouts[n])
		for _, w := range found[n].Open {
			taken[workspaceID{w.Server, w.ID}] = true
		}
	}
	for n, where := range found {
		row := &rows[n]
		c := &checkouts[n]
		row.backend = row.project.BackendOf(c)
		row.usualName = c.Ref.Name
		if len(where.Open) > 0 {
			row.show(c, &where.Open[0].Workspace, true, reserved)
		} else {
			free := slices.DeleteFunc(slices.Clone(snapshot.All(where.Server)), func(w port.Workspace) bool { return taken[workspaceID{where.Server, w.ID}] })
			row.show(c, sittingIn(free, c.Dir), false, reserved)
		}
		row.showParts(reserved)
		isHere := func(r Row) bool { return o.home != nil && r.checkout.Dir == o.home.Repo.Here }
		row.Current = slices.ContainsFunc(withMembers(rows[n:n+1]), isHere) || where.Current() != nil
		problem := cmp.Or(where.Err, where.Stopped)
		if problem != nil && len(where.Open) == 0 && !errors.Is(problem, port.ErrAmbiguous) {
			row.Workspace.MarkUnknown()
		}
		if !slices.Contains(problems, problem) {
			problems = append(problems, problem)
		}
	}
	o.mu.Lock()
	o.backends = snapshot.Backends()
	o.mu.Unlock()
	o.publish(rows, slices.DeleteFunc(problems, func(err error) bool { return err == nil }))
}

// workspaceID tells a workspace from those of every server.
type workspaceID struct {
	server port.Server
	id     string
}

// show fills the row in from a workspace, which is nil if there is none.
func (r *Row) show(c *project.Checkout, workspace *port.Workspace, owned bool, reserved project.Ports) {
	r.Report, r.pane = r.project.ReportWith(c, workspace, reserved)
	if workspace == nil {
		return
	}
	r.Workspace.Owned = &owned
	if r.pane == "" && len(workspace.Panes) > 0 {
		r.pane = workspace.Panes[0].ID
	}
}

// sittingIn is the workspace to show for a checkout that has none of its own, or
// nil. Only its panes in dir count, and one with an agent there wins.
func sittingIn(all []port.Workspace, dir string) (best *port.Workspace) {
	hasAgent := func(w port.Workspace) bool {
		return slices.ContainsFunc(w.Panes, func(p port.Pane) bool { return p.Agent != nil })
	}
	for _, w := range all {
		if !w.SitsIn(dir) {
			continue
		}
		w.Panes = slices.DeleteFunc(slices.Clone(w.Panes), func(p port.Pane) bool { return !paths.Within(dir, p.Dir) })
		if best == nil || (hasAgent(w) && !hasAgent(*best)) {
			best = &w
		}
	}
	return best
}

// Backends are those that the last Refresh asked, one for each server.
func (o *Overview) Backends() []port.Backend {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.backends
}
