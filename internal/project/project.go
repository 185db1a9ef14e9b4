// Package project is what all operations share: a repository with its
// configuration and backend, its checkouts under their keys, and their reports.
package project

import (
	"cmp"
	"context"
	"strconv"
	"sync"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/consent"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/port"
)

// Failures that several operations share.
const (
	CodeMissingKey     fault.Code = "missing_key"
	CodeNotFound       fault.Code = "worktree_not_found"
	CodeWorktreeExists fault.Code = "worktree_exists"
	CodeRunning        fault.Code = "already_running"
	CodeMainCheckout   fault.Code = "main_checkout"
	CodeWorkAtRisk     fault.Code = "work_at_risk"
	CodeBadBase        fault.Code = "invalid_base"
	CodeBranchMoved    fault.Code = "branch_moved"
	CodeBadBranch      fault.Code = "invalid_branch"
)

// Connect chooses the backend, given the user's configured one. It touches no server.
type Connect func(configured string) (port.Backend, Backends, error)

// Project is a repository with its configuration and the chosen backend.
type Project struct {
	// Dir is the folder that iw runs in, or that -C names.
	Dir    string
	Repo   *git.Repo
	Config *config.Effective
	// Backend is the caller's, where new issues go. BackendOf gives that of a checkout.
	Backend port.Backend

	// MayMend lets a listing mend the links that a move of the repository has broken.
	MayMend bool

	servers *servers
	listed  *lastListing
	// others are the projects of leads and members that have been loaded, by folder.
	others *sync.Map
}

// Load opens the project that dir belongs to.
func Load(ctx context.Context, dir string, connect Connect) (*Project, error) {
	repo, err := git.Find(ctx, dir)
	if err != nil {
		return nil, err
	}
	cfg, err := config.Load(repo.Main)
	if err != nil {
		return nil, err
	}
	// A record that cannot be read gives no consent. Whatever needs it says why.
	if agreed, _ := consent.Agreed(repo.Common, cfg.Guarded); len(agreed) > 0 {
		cfg.AllowOnly(agreed)
	}
	backend, others, err := connect(cfg.Backend)
	if err != nil {
		return nil, err
	}
	return &Project{Dir: dir, Repo: repo, Config: cfg, Backend: backend, listed: &lastListing{}, others: &sync.Map{}, servers: &servers{Backends: others, caller: backend}}, nil
}

// Name is project.name, or else the repository's.
func (p *Project) Name() string { return cmp.Or(p.Config.Project, p.Repo.Name()) }

// ParseKey reads a key as the user typed it.
func (p *Project) ParseKey(raw string) (string, error) {
	prefix := cmp.Or(p.Config.Tracker.TeamPrefix, p.Config.Tracker.Team)
	// An attempt that is gone must not be taken for the issue itself.
	if attempt := key.ParseAttempt(raw, prefix, agent.Names(&p.Config.Config)); attempt != "" {
		return attempt, nil
	}
	return key.Parse(raw, prefix)
}

// DirFor is where a new worktree of this key goes. It gets a number if a renamed issue has kept the usual folder.
func (p *Project) DirFor(key string) string {
	usual := paths.Real(p.Config.Worktree.Dir(p.Repo.Root(), p.Name(), key))
	dir := usual
	for n := 2; keptByRenamed(dir, key); n++ {
		dir = usual + "-" + strconv.Itoa(n)
	}
	return dir
}

// Consent is the gate to the project's guarded settings, which asks on caller.
func (p *Project) Consent(caller *op.Caller) consent.Gate {
	return consent.Gate{Repo: p.Repo.Common, Project: p.Name(), Config: p.Config, Caller: caller}
}
