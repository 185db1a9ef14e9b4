package work

import (
	"context"
	"errors"
	"slices"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/ports"
	"github.com/iterative-works/iw/port"
)

// describe fills in all that needs no git, and publishes the rows.
func (b *Board) describe(ctx context.Context, rows []Row, troubles []error) {
	if len(rows) == 0 {
		b.publish(rows, troubles)
		return
	}
	all, down := rows[0].project.workspaces(ctx)
	reserved, unreadable := ports.All()
	troubles = append(troubles, down, unreadable)

	refs := make([]port.Ref, len(rows))
	for n, row := range rows {
		refs[n] = row.issue.Ref
	}
	for n, match := range matchWorkspaces(all, refs) {
		row := &rows[n]
		row.Report, row.pane = row.project.reportWith(row.issue, match.workspace, reserved, unreadable)
		row.Current = b.home != nil && row.issue.Dir == b.home.Repo.Here || match.owned && match.workspace.Current
		switch {
		case down != nil:
			row.Workspace.Open, row.Workspace.Current, row.Workspace.Owned = nil, nil, nil
		case match.workspace != nil:
			row.Workspace.Owned = &match.owned
			if row.pane == "" && len(match.workspace.Panes) > 0 {
				row.pane = match.workspace.Panes[0].ID
			}
		}
		troubles = append(troubles, match.doubt)
	}
	b.publish(rows, slices.DeleteFunc(troubles, func(err error) bool { return err == nil }))
}

// match is the workspace to show for an issue, if it has any.
type match struct {
	workspace *port.Workspace
	owned     bool
	// doubt is set when several workspaces have the issue's name.
	doubt error
}

// matchWorkspaces gives each ref its own workspace, or else one that sits in its
// folder and is no other ref's. Of such a one, only the panes in the folder count.
func matchWorkspaces(all []port.Workspace, refs []port.Ref) []match {
	matches, taken := make([]match, len(refs)), map[string]bool{}
	for n, ref := range refs {
		if w, err := port.Resolve(all, ref); err == nil {
			matches[n], taken[w.ID] = match{workspace: &w, owned: true}, true
		} else if errors.Is(err, port.ErrAmbiguous) {
			matches[n].doubt = err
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
