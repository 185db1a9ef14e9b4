package config

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// needingConsent lists the project's settings that need consent. They are sorted, so that reordering the
// file does not ask for consent again.
func needingConsent(root string, user, project []entry) (guarded []Setting) {
	if len(project) == 0 {
		return nil
	}
	full := build(user, project)
	name := cmp.Or(full.Project, filepath.Base(root))
	for _, e := range project {
		var risky bool
		switch {
		case e.null() || e.rule.guard == commands:
			// Switching off one of the user's own hooks or trash settings needs consent too.
			risky = len(e.values) > 0 || slices.ContainsFunc(user, func(u entry) bool {
				return e.covers(u) && (u.rule.guard == commands || u.rule.guard == consented)
			})
		case e.key == "worktree.path":
			risky = !isUsualLocation(full.Worktree, root, name)
		case e.key == "project.name":
			// Until there is consent the user's own template applies, so check the name against both.
			risky = nameCanRedirect(full.Worktree, root, name) || nameCanRedirect(build(user, nil).Worktree, root, name)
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
