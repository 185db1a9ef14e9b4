package config

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/paths"
)

// guard divides the project's entries into those that hold without consent and
// those that need it. The latter are sorted, so that moving lines keeps consent.
func guard(root string, user, project []entry) (safe []entry, guarded []Setting) {
	if len(project) == 0 {
		return nil, nil
	}
	full := build(user, project)
	name := cmp.Or(full.Project, filepath.Base(root))
	for _, e := range project {
		var risky bool
		switch {
		case e.null() || e.rule.guard == commands:
			// Switching off the user's own hook or trash setting is a decision too.
			risky = len(e.values) > 0 || slices.ContainsFunc(user, func(u entry) bool {
				return e.covers(u) && (u.rule.guard == commands || u.rule.guard == consented)
			})
		case e.key == "worktree.path":
			risky = leavesParent(full.Worktree, root, name)
		case e.key == "project.name":
			// The user's template is the one in force until there is consent.
			risky = steers(full.Worktree, root, name) || steers(build(user, nil).Worktree, root, name)
		default:
			risky = e.rule.guard == consented
		}
		if risky {
			guarded = append(guarded, Setting{Key: e.key, Values: append([]string{}, e.values...)})
		} else {
			safe = append(safe, e)
		}
	}
	slices.SortFunc(guarded, func(a, b Setting) int { return strings.Compare(a.Key, b.Key) })
	return safe, guarded
}

// leavesParent reports whether some key's worktree may land outside the folder
// that holds root.
func leavesParent(w Worktree, root, project string) bool {
	// No file has this name, so links are resolved up to the key and no further.
	const key = "\x00"
	root = paths.Real(root)
	dir := paths.Real(w.Dir(root, project, key))
	if !paths.Within(filepath.Dir(root), dir) {
		return true
	}
	// A folder named after a key, inside the checkout, may be a link that the project ships.
	return paths.Within(root, dir) && strings.Contains(filepath.Dir(dir), key)
}

// steers reports whether the project's name takes worktrees where the template's
// author did not mean them to go: through a link, or into a hidden folder such
// as ~/.ssh. An ordinary name under ~/worktrees/{project} does not.
func steers(w Worktree, root, project string) bool {
	fixed, _, uses := strings.Cut(w.Path, "{project}")
	if !uses || !leavesParent(w, root, project) {
		return false
	}
	meant := paths.Real(filepath.Dir(Worktree{Path: fixed + "x"}.Dir(root, "", "KEY-1")))
	return strings.HasPrefix(project, ".") || !leavesParent(w, root, "\x01") ||
		!paths.Within(meant, paths.Real(w.Dir(root, project, "KEY-1")))
}
