// Package work holds iw's operations, a file each. They talk to the user through
// a ui.Console, and to tmux or herdr through package port.
package work

import (
	"cmp"
	"context"
	"sync"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/port"
)

// Env is what every operation starts from.
type Env struct {
	// Dir is the folder that iw runs in, or that -C names.
	Dir string
	UI  *ui.Console
	// Connect chooses the backend, given the user's configured one. It touches no server.
	Connect func(configured string) (port.Backend, port.Choice, error)
}

// Project is a repository with its configuration and the chosen backend.
type Project struct {
	Env
	Repo    *git.Repo
	Name    string
	Backend port.Backend
	// Config lacks the settings that need consent; consented gives those too.
	Config config.Config

	loaded   config.Loaded
	remember sync.Once
	bases    baseCache
	remotes  remoteMemory
}

// Load opens the project that env.Dir belongs to.
func Load(ctx context.Context, env Env) (*Project, error) {
	repo, err := git.Find(ctx, env.Dir)
	if err != nil {
		return nil, err
	}
	loaded, err := config.Load(repo.Main)
	if err != nil {
		return nil, err
	}
	backend, _, err := env.Connect(loaded.Safe.Backend)
	if err != nil {
		return nil, err
	}
	return &Project{
		Env: env, Repo: repo, Name: cmp.Or(loaded.Safe.Project, repo.Name()),
		Backend: backend, Config: loaded.Safe, loaded: loaded,
		remotes: remoteMemory{silent: map[string]error{}, fetches: map[git.Upstream]error{}},
	}, nil
}

// parseKey reads a key as the user typed it.
func (p *Project) parseKey(raw string) (string, error) {
	return key.Parse(raw, cmp.Or(p.Config.Tracker.TeamPrefix, p.Config.Tracker.Team))
}

// ref names the workspace of the issue with this key and folder.
func (p *Project) ref(key, dir string) port.Ref {
	return port.Ref{Name: p.Backend.Spell(p.Name + "-" + key), Dir: dir, Repo: p.Repo.Common}
}

// workspaces asks the backend for all that it has.
func (p *Project) workspaces(ctx context.Context) ([]port.Workspace, error) {
	lister, err := port.Need[port.Lister](p.Backend, "list workspaces")
	if err != nil {
		return nil, err
	}
	return lister.List(ctx)
}
