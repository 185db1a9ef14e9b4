package work

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
)

// Failures of iw init.
const (
	CodeConfigExists fault.Code = "config_exists"
	codeNoCheckout   fault.Code = "no_main_checkout"
)

// InitOptions are the flags of iw init.
type InitOptions struct {
	Tracker, Repository, TeamPrefix, Team, BaseURL string
	Force                                          bool
}

// Initialised is the result of iw init. What is not set is null.
type Initialised struct {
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
}

// Init writes the project's file. It needs no Project, so that it can replace a
// file that does not load.
func Init(ctx context.Context, env Env, opts InitOptions) (Initialised, error) {
	repo, err := git.Find(ctx, env.Dir)
	if err != nil {
		return Initialised{}, err
	}
	if repo.Main == "" {
		return Initialised{}, fault.New(codeNoCheckout, "This repository has no main checkout to hold %s", config.ProjectFile).
			WithHint("Check out the default branch with 'git worktree add', then run 'iw init' again")
	}
	path := filepath.Join(repo.Main, config.ProjectFile)
	shown := path
	if env.Dir == repo.Main {
		shown = config.ProjectFile
	}
	existed := paths.Exists(path)
	if existed && !opts.Force {
		return Initialised{}, fault.New(CodeConfigExists, "Configuration already exists at %s", shown).
			WithHint("Use 'iw init --force' to overwrite its tracker; other settings are kept")
	}
	gitConfig, err := repo.Config(ctx)
	if err != nil {
		return Initialised{}, err
	}
	ask := interview{ui: env.UI, flags: opts}
	if remotes := gitConfig.Remotes(); len(remotes) > 0 {
		ask.remote = parseRemote(gitConfig["remote."+remotes[0]+".url"][0])
	}
	if loaded, err := config.Load(repo.Main); err == nil {
		ask.earlier = loaded.Safe.Tracker
	}
	tracker, err := ask.tracker(ctx)
	if err != nil {
		return Initialised{}, err
	}
	written, err := config.Write(repo.Main, repo.Name(), tracker)
	if err != nil {
		return Initialised{}, fault.New(fault.Failed, "Cannot write %s: %w", shown, err).
			WithHint("Check that .iw is a folder that you can write to")
	}

	env.UI.Say("✓ Configuration created at %s", shown)
	if written.Kept {
		env.UI.Say("The file's other settings were kept.")
	}
	if written.Backup != "" {
		env.UI.Warn("not all of the old file could be kept; it is now %s", written.Backup)
	}
	env.UI.Say("\n=== Next steps ===\n%s tracker configured.\n\nRun 'iw doctor' to verify your setup.", trackerTitle(tracker.Type))
	return initialised(path, repo.Name(), tracker, written), nil
}

func initialised(path, defaultName string, t config.Tracker, written config.Written) Initialised {
	set := func(text string) *string {
		if text == "" {
			return nil
		}
		return &text
	}
	r := Initialised{Path: path, Project: cmp.Or(written.Project, defaultName), Backup: set(written.Backup)}
	r.Tracker.Type, r.Tracker.Repository, r.Tracker.BaseURL = t.Type, set(t.Repository), set(t.BaseURL)
	r.Tracker.Team, r.Tracker.TeamPrefix = set(t.Team), set(t.TeamPrefix)
	return r
}
