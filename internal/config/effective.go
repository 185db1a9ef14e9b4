package config

import (
	"maps"
	"slices"
	"strings"
)

// Effective is the configuration in force. Until Allow is called, it leaves out the Guarded settings of
// the project's file.
type Effective struct {
	Config
	// Guarded lists, in a stable order, the project's settings that need consent:
	// its commands, its trash settings, and unusual places for worktrees.
	Guarded []Setting
	// UserTracker and UserForge are what the user's own file says of the tracker and the forge.
	UserTracker Tracker
	UserForge   Forge
	// Files are those that exist, the user's first.
	Files []string
	// Warnings are for doctor: keys that look misspelled, and keys in the project's file that only the
	// user may set.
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
	ScopeRepos        Scope = "repos"
	ScopeTrash        Scope = "trash"
	ScopeReviewers    Scope = "forge.reviewers"
	ScopeRun          Scope = "run"
)

// Named narrows ScopePanes to one pane, or ScopeAgents to one agent.
func (s Scope) Named(name string) Scope { return s + "." + Scope(name) }

// Overlaps reports whether key lies in the scope, or is a section that contains the scope. Setting such a
// section to null switches the scope off.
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

// Withholds reports whether a setting in one of the scopes is waiting for consent.
func (e *Effective) Withholds(scopes ...Scope) bool {
	return slices.ContainsFunc(scopes, func(scope Scope) bool { return slices.ContainsFunc(e.withheld, scope.Overlaps) })
}

// PaneNames lists the configured panes, including those that wait for consent.
func (e *Effective) PaneNames() []string {
	var names []string
	for _, pane := range e.withConsent.Panes {
		names = append(names, pane.Name)
	}
	return names
}

// AgentNames lists the configured agents, including those that wait for consent.
func (e *Effective) AgentNames() []string { return slices.Sorted(maps.Keys(e.withConsent.Agents)) }
