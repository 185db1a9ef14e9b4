package config

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// guard lists the project's entries that need consent. They are sorted, so that
// moving lines keeps consent.
func guard(root string, user, project []entry) (guarded []Setting) {
	if len(project) == 0 {
		return nil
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
			risky = !usualPlace(full.Worktree, root, name)
		case e.key == "project.name":
			// The user's template is the one in force until there is consent.
			risky = steers(full.Worktree, root, name) || steers(build(user, nil).Worktree, root, name)
		default:
			risky = e.rule.guard == consented
		}
		if risky {
			guarded = append(guarded, Setting{Key: e.key, Values: append([]string{}, e.values...)})
		}
	}
	slices.SortFunc(guarded, func(a, b Setting) int { return strings.Compare(a.Key, b.Key) })
	return guarded
}
