package config

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/store"
)

// codeInvalid is a config file that cannot be read or has a bad value.
const codeInvalid fault.Code = "config_invalid"

// ProjectFile is the project's file, relative to the main checkout.
const ProjectFile = ".iw/config.conf"

// Load reads the user's file and root/.iw/config.conf. An empty root, outside a
// repository, reads the user's alone.
func Load(root string) (*Effective, error) {
	user := &source{user: true}
	project := &source{}
	// Without a home folder the user has no file, and the project's alone applies.
	if dir, err := store.ConfigDir(); err == nil {
		user.path = filepath.Join(dir, "config.conf")
	}
	if root != "" {
		project.path = filepath.Join(root, ProjectFile)
	}
	loaded := &Effective{}
	for _, s := range []*source{user, project} {
		found, err := s.read()
		if err != nil {
			return nil, err
		}
		if found {
			loaded.Files = append(loaded.Files, s.path)
			loaded.Warnings = append(loaded.Warnings, s.warnings...)
		}
	}
	loaded.withConsent = build(user.entries, project.entries)
	loaded.Config = loaded.withConsent
	usersOwn := build(user.entries, nil)
	loaded.UserTracker = usersOwn.Tracker
	loaded.UserForge = usersOwn.Forge
	loaded.Guarded = needingConsent(root, user.entries, project.entries)
	if len(loaded.Guarded) > 0 {
		loaded.user = user.entries
		loaded.project = project.entries
		loaded.AllowOnly(nil)
	}
	return loaded, nil
}

// build starts from the defaults, and applies the user's entries and then the project's. A null in the
// project's file resets the user's keys below it, except those that only the user may set.
func build(user, project []entry) Config {
	c := Config{
		Worktree:       Worktree{Path: defaultPath, Branch: "{key}"},
		Trash:          Trash{Keep: 14 * 24 * time.Hour},
		Run:            Run{Jobs: 3, Rounds: 5, Timeout: 2 * time.Hour},
		BuiltinCleanup: true,
	}
	for _, e := range user {
		unset := func(p entry) bool { return p.null() && p.covers(e) && e.rule.guard != userOnly }
		if !e.null() && !slices.ContainsFunc(project, unset) {
			e.apply(&c)
		}
	}
	for _, e := range project {
		if !e.null() {
			e.apply(&c)
		}
	}
	return c
}
