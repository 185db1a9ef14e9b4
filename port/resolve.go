package port

import (
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"github.com/iterative-works/iw/internal/paths"
)

// Tag is a short hash of r.Dir, for a backend that would mangle or truncate a path.
func (r Ref) Tag() string { return digest(r.Dir) }

// RepoTag is the same for r.Repo.
func (r Ref) RepoTag() string { return digest(r.Repo) }

// AltName is the workspace's name when another clone holds Name.
func (r Ref) AltName() string {
	tag := r.RepoTag()
	return r.Name + "-" + tag[max(0, len(tag)-5):]
}

func digest(path string) string {
	h := fnv.New64a()
	_, _ = h.Write([]byte(path))
	return strconv.FormatUint(h.Sum64(), 36)
}

// Resolve picks the workspace that iw may type into and close for ref, whose
// Name is as the backend spells it. One that is bound to the worktree wins,
// whatever it is called. Otherwise it must have the exact name, and be neither
// another worktree's nor another repository's. The error is ErrNotFound or
// ErrAmbiguous.
func Resolve(all []Workspace, ref Ref) (Workspace, error) {
	tag := ref.Tag()
	alt := ref.AltName()
	named := func(w Workspace) bool { return w.Name == ref.Name || w.Name == alt }
	found := keep(all, func(w Workspace) bool { return w.Bound == tag })
	if len(found) == 0 {
		found = keep(all, func(w Workspace) bool {
			return named(w) && (w.Bound == "" || w.Gone) && !w.foreignTo(ref)
		})
	}
	found = prefer(found, named)
	found = prefer(found, func(w Workspace) bool { return w.SitsIn(ref.Dir) })
	switch len(found) {
	case 0:
		return Workspace{}, Fail(ErrNotFound, "", "No workspace '%s' is open", ref.Name)
	case 1:
		return found[0], nil
	}
	each := make([]string, len(found))
	for i, w := range found {
		each[i] = w.ID
		if len(w.Panes) > 0 {
			each[i] += " in " + w.Panes[0].Dir
		}
	}
	return Workspace{}, Fail(ErrAmbiguous, "Rename or close all but one of them",
		"Several workspaces could be '%s': %s", ref.Name, strings.Join(each, ", "))
}

// foreignTo reports whether the workspace is provably another repository's. A
// pane in a submodule visits another repository, yet sits in the worktree.
func (w Workspace) foreignTo(ref Ref) bool {
	if w.Repo != "" {
		return w.Repo != ref.RepoTag()
	}
	return len(w.Visits) > 0 && !slices.Contains(w.Visits, ref.RepoTag()) && !w.SitsIn(ref.Dir)
}

// SitsIn reports whether a pane of the workspace is in dir or below it.
func (w Workspace) SitsIn(dir string) bool {
	return slices.ContainsFunc(w.Panes, func(p Pane) bool { return paths.Within(dir, p.Dir) })
}

// prefer narrows the workspaces to the wanted ones, unless that leaves none.
func prefer(all []Workspace, wanted func(Workspace) bool) []Workspace {
	if kept := keep(all, wanted); len(kept) > 0 {
		return kept
	}
	return all
}

func keep(all []Workspace, wanted func(Workspace) bool) []Workspace {
	var kept []Workspace
	for _, w := range all {
		if wanted(w) {
			kept = append(kept, w)
		}
	}
	return kept
}
