package config

import (
	"maps"
	"slices"
	"strings"
)

// Effective is the configuration in force. Until Allow is called, that is as if
// the project's file lacked the Guarded settings.
type Effective struct {
	Config
	// Guarded lists, in a stable order, the project's settings that need consent:
	// its commands, its trash settings, and unusual places for worktrees.
	Guarded []Setting
	// UserTracker is what the user's own file says of the tracker.
	UserTracker Tracker
	// Files are those that exist, the user's first.
	Files []string
	// Warnings are for doctor: near misses, and user-only keys in the project's file.
	Warnings []string

	withConsent Config
	// withheld are the keys of the Guarded settings that are not in force.
	withheld      []string
	user, project []entry
}

// Setting is a value that the project chooses, and that needs the user's consent.
type Setting struct {
	// Key is the full path, such as hooks.setup.
	Key    string   `json:"key"`
	Values []string `json:"values"`
}

// Scope is a key, or a section of keys, that an operation is about to act on.
// Consent covers the whole file, but is asked for only when a scope needs it.
type Scope string

// The scopes.
const (
	ScopeProjectName  Scope = "project.name"
	ScopeWorktreePath Scope = "worktree.path"
	ScopeSpares       Scope = "worktree.spares"
	ScopeHooks        Scope = "hooks"
	ScopeSetup        Scope = "hooks.setup"
	ScopeAction       Scope = "hooks.action"
	ScopeCheck        Scope = "hooks.check"
	ScopeCleanup      Scope = "hooks.cleanup"
	ScopeWarm         Scope = "hooks.warm"
	ScopePanes        Scope = "panes"
	ScopeAgents       Scope = "agents"
	ScopeTrash        Scope = "trash"
)

// Named narrows ScopePanes or ScopeAgents to one of them.
func (s Scope) Named(name string) Scope { return s + "." + Scope(name) }

// Overlaps holds for a key in the scope, and for a null that switches off a section around it.
func (s Scope) Overlaps(key string) bool {
	scope := string(s) + "."
	key += "."
	return strings.HasPrefix(key, scope) || strings.HasPrefix(scope, key)
}

// Allow puts the Guarded settings in force.
func (e *Effective) Allow() { e.AllowOnly(e.Guarded) }

// AllowOnly puts these of the Guarded settings in force, and withholds the others.
func (e *Effective) AllowOnly(agreed []Setting) {
	if len(e.Guarded) == 0 {
		return
	}
	e.withheld = nil
	for _, guarded := range e.Guarded {
		if !slices.ContainsFunc(agreed, func(s Setting) bool { return s.Key == guarded.Key }) {
			e.withheld = append(e.withheld, guarded.Key)
		}
	}
	inForce := slices.DeleteFunc(slices.Clone(e.project), func(p entry) bool { return slices.Contains(e.withheld, p.key) })
	e.Config = build(e.user, inForce)
	// Keeping the trash for longer destroys nothing, so it needs no consent.
	e.Trash.Keep = max(e.Trash.Keep, e.withConsent.Trash.Keep)
}

// Allowed reports whether nothing is withheld.
func (e *Effective) Allowed() bool { return len(e.withheld) == 0 }

// Withholds reports whether a setting in one of the scopes is waiting for consent.
func (e *Effective) Withholds(scopes ...Scope) bool {
	return slices.ContainsFunc(scopes, func(scope Scope) bool { return slices.ContainsFunc(e.withheld, scope.Overlaps) })
}

// PaneNames are those of the configured panes, the withheld ones included.
func (e *Effective) PaneNames() []string {
	var names []string
	for _, pane := range e.withConsent.Panes {
		names = append(names, pane.Name)
	}
	return names
}

// AgentNames are those of the configured agents, the withheld ones included.
func (e *Effective) AgentNames() []string { return slices.Sorted(maps.Keys(e.withConsent.Agents)) }
