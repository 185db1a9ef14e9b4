package tmux

import (
	"slices"
	"strings"

	"github.com/iterative-works/iw/port"
)

// session is a workspace, or a further view of one: the sessions of a group share
// their windows, which last until the last of them is closed.
type session struct {
	port.Workspace
	// group is the name that the group's first session had, or empty.
	group string
}

// isViewOf reports whether s was made with new-session -t from w. Without iw's tag on
// w, only tmux's own naming shows which of the two came first.
func (s session) isViewOf(w session) bool {
	if s.group == "" || s.group != w.group || s.ID == w.ID || s.Bound != "" {
		return false
	}
	return w.Bound != "" || (w.Name == w.group && strings.HasPrefix(s.Name, w.group+"-"))
}

// workspacesOf lists a workspace and its views as one. A view that has outlived its
// first session takes that one's name.
func workspacesOf(sessions []session) []port.Workspace {
	sessions = slices.Clone(sessions)
	for i, s := range sessions {
		stillThere := func(w session) bool { return w.Name == s.group || (w.group == s.group && w.Bound != "") }
		if s.group != "" && !slices.ContainsFunc(sessions, stillThere) {
			sessions[i].Name = s.group
		}
	}
	var all []port.Workspace
	for _, s := range sessions {
		if !slices.ContainsFunc(sessions, s.isViewOf) {
			all = append(all, s.Workspace)
		}
	}
	return all
}

// viewsOf gives the ids of the sessions that must close with the workspace. There are
// none if it is itself a view of somebody else's session.
func viewsOf(sessions []session, w port.Workspace) []string {
	n := slices.IndexFunc(sessions, func(s session) bool { return s.ID == w.ID })
	group := sessions[n].group
	if group == "" || (w.Bound == "" && w.Name != group) {
		return nil
	}
	var ids []string
	for _, s := range sessions {
		if s.group == group && s.ID != w.ID && s.Bound == "" {
			ids = append(ids, s.ID)
		}
	}
	return ids
}
