// Package initconfig writes a project's configuration, for iw init.
package initconfig

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/paths"
)

// Failures of iw init.
const (
	CodeConfigExists fault.Code = "config_exists"
	codeNoCheckout   fault.Code = "no_main_checkout"
)

// Options are the flags of iw init.
type Options struct {
	Tracker, Repository, TeamPrefix, Team, BaseURL string
	Force                                          bool
}

// Report is the result of iw init. What is not set is null.
type Report struct {
	Path    string `json:"path"`
	Project string `json:"project"`
	Tracker struct {
		Type       config.TrackerType `json:"type"`
		Repository *string            `json:"repository"`
		TeamPrefix *string            `json:"team_prefix"`
		Team       *string            `json:"team"`
		BaseURL    *string            `json:"base_url"`
	} `json:"tracker"`
	Backup *string `json:"backup"`
	// ShortPath is Path, relative to the main checkout if the user is there.
	ShortPath string `json:"-"`
	// KeptSettings is set if an old file's other settings are in the new one.
	KeptSettings bool `json:"-"`
}

// Write writes the project's file. It needs no Project, so that it can replace a
// file that does not load.
func Write(ctx context.Context, caller *op.Caller, dir string, opts Options) (Report, error) {
	repo, err := git.Find(ctx, dir)
	if err != nil {
		return Report{}, err
	}
	if repo.Main == "" {
		return Report{}, fault.New(codeNoCheckout, "This repository has no main checkout to hold %s", config.ProjectFile).
			WithHint("Check out the default branch with 'git worktree add', then run 'iw init' again")
	}
	path := filepath.Join(repo.Main, config.ProjectFile)
	shown := path
	if dir == repo.Main {
		shown = config.ProjectFile
	}
	if paths.Exists(path) && !opts.Force {
		return Report{}, fault.New(CodeConfigExists, "Configuration already exists at %s", shown).
			WithHint("Use 'iw init --force' to overwrite its tracker; other settings are kept")
	}
	tracker, err := chooseTracker(ctx, caller, repo, opts)
	if err != nil {
		return Report{}, err
	}
	written, err := config.Write(repo.Main, repo.Name(), tracker)
	if err != nil {
		return Report{}, fault.New(fault.Failed, "Cannot write %s: %w", shown, err).
			WithHint("Check that .iw is a folder that you can write to")
	}
	if written.Backup != "" {
		caller.Warn("not all of the old file could be kept; it is now %s", written.Backup)
	}
	report := newReport(path, repo.Name(), tracker, written)
	report.ShortPath = shown
	return report, nil
}

func chooseTracker(ctx context.Context, caller *op.Caller, repo *git.Repo, opts Options) (config.Tracker, error) {
	gitConfig, err := repo.Config(ctx)
	if err != nil {
		return config.Tracker{}, err
	}
	given := config.Tracker{Repository: opts.Repository, TeamPrefix: opts.TeamPrefix, Team: opts.Team, BaseURL: opts.BaseURL}
	ask := interview{caller: caller, tracker: given}
	if remotes := gitConfig.Remotes(); len(remotes) > 0 {
		ask.remote = parseRemote(gitConfig["remote."+remotes[0]+".url"][0])
	}
	if loaded, err := config.Load(repo.Main); err == nil {
		ask.earlier = loaded.Tracker
	}
	err = ask.run(ctx, opts.Tracker)
	return ask.tracker, err
}

func newReport(path, defaultName string, t config.Tracker, written config.Written) Report {
	orNull := func(text string) *string {
		if text == "" {
			return nil
		}
		return &text
	}
	r := Report{Path: path, Project: cmp.Or(written.Project, defaultName), Backup: orNull(written.Backup), KeptSettings: written.Kept}
	r.Tracker.Type = t.Type
	r.Tracker.Repository = orNull(t.Repository)
	r.Tracker.BaseURL = orNull(t.BaseURL)
	r.Tracker.Team = orNull(t.Team)
	r.Tracker.TeamPrefix = orNull(t.TeamPrefix)
	return r
}
