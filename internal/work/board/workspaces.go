package board

import (
	"context"
	"errors"
	"slices"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/port"
)

// addWorkspaces fills in all that needs no git, and publishes the rows.
func (b *Board) addWorkspaces(ctx context.Context, rows []Row, problems []error) {
	if len(rows) == 0 {
		b.publish(rows, problems)
		return
	}
	all, backendErr := project.Workspaces(ctx, b.Backend)
	reserved, portsErr := project.ReservedPorts()
	problems = append(problems, backendErr, portsErr)

	refs := make([]port.Ref, len(rows))
	for n, row := range rows {
		refs[n] = row.checkout.Ref
	}
	for n, match := range matchWorkspaces(all, refs) {
		row := &rows[n]
		row.Report, row.pane = row.project.ReportWith(row.checkout, match.workspace, reserved)
		row.Current = b.home != nil && row.checkout.Dir == b.home.Repo.Here || match.owned && match.workspace.Current
		switch {
		case backendErr != nil:
			row.Workspace.MarkUnknown()
		case match.workspace != nil:
			row.Workspace.Owned = &match.owned
			if row.pane == "" && len(match.workspace.Panes) > 0 {
				row.pane = match.workspace.Panes[0].ID
			}
		}
		problems = append(problems, match.ambiguity)
	}
	b.publish(rows, slices.DeleteFunc(problems, func(err error) bool { return err == nil }))
}

// match is the workspace to show for a checkout, if it has any.
type match struct {
	workspace *port.Workspace
	owned     bool
	// ambiguity is set when several workspaces have the checkout's name.
	ambiguity error
}

// matchWorkspaces gives each ref its own workspace, or else one that sits in its
// folder and is no other ref's. Of such a one, only the panes in the folder count.
func matchWorkspaces(all []port.Workspace, refs []port.Ref) []match {
	matches := make([]match, len(refs))
	taken := map[string]bool{}
	for n, ref := range refs {
		if w, err := port.Resolve(all, ref); err == nil {
			matches[n] = match{workspace: &w, owned: true}
			taken[w.ID] = true
		} else if errors.Is(err, port.ErrAmbiguous) {
			matches[n].ambiguity = err
		}
	}
	hasAgent := func(w port.Workspace) bool {
		return slices.ContainsFunc(w.Panes, func(p port.Pane) bool { return p.Agent != nil })
	}
	for n, ref := range refs {
		for _, w := range all {
			if matches[n].owned || taken[w.ID] || !w.SitsIn(ref.Dir) {
				continue
			}
			w.Panes = slices.DeleteFunc(slices.Clone(w.Panes), func(p port.Pane) bool { return !paths.Within(ref.Dir, p.Dir) })
			if best := matches[n].workspace; best == nil || hasAgent(w) && !hasAgent(*best) {
				matches[n].workspace = &w
			}
		}
	}
	return matches
}
