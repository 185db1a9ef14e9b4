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
	// With no home there is no user's file, which is no reason to stop.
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
	var safe []entry
	safe, loaded.Guarded = guard(root, user.entries, project.entries)
	loaded.Config = build(user.entries, safe)
	loaded.withConsent = build(user.entries, project.entries)
	// Keeping the trash for longer destroys nothing, so it needs no consent.
	loaded.Trash.Keep = max(loaded.Trash.Keep, loaded.withConsent.Trash.Keep)
	return loaded, nil
}

// build lays the project's entries over the user's, and those over the defaults.
func build(user, project []entry) Config {
	c := Config{
		Worktree:       Worktree{Path: "../{project}-{key}", Branch: "{key}"},
		Trash:          Trash{Keep: 14 * 24 * time.Hour},
		BuiltinCleanup: true,
	}
	for _, e := range user {
		unset := func(p entry) bool { return p.null() && p.covers(e) }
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
