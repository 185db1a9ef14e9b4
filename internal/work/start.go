package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/store"
	"github.com/iterative-works/iw/port"
)

// Reasons for which an issue cannot be started.
const (
	CodeWorktreeExists fault.Code = "worktree_exists"
	codePathInUse      fault.Code = "path_in_use"
	codeBranchInUse    fault.Code = "branch_in_use"
	codeBadBranch      fault.Code = "invalid_branch"
)

// StartOptions are the flags of iw start.
type StartOptions struct {
	LaunchOptions
	Branch, Base    string
	PR              int
	NoFetch, DryRun bool
}

// Start gives each name a worktree and a workspace. With Branch or PR, names may be empty.
func Start(ctx context.Context, p *Project, names []string, opts StartOptions) ([]Report, error) {
	if len(names) == 0 {
		names = []string{""}
	}
	targets := make([]target, len(names))
	for n, name := range names {
		targets[n] = p.target(ctx, name, opts)
	}
	l := launcher{Project: p, opts: opts.LaunchOptions, cfg: p.loaded.Full}
	if slices.ContainsFunc(targets, func(t target) bool { return t.err == nil }) && !opts.DryRun {
		needed := []string{"worktree", "project"}
		// A pull request that nobody can vouch for runs nothing.
		if opts.PR == 0 || opts.Yes || p.UI.Interactive() {
			needed = append(needed, "hooks", "panes", "agents")
		}
		if err := l.prepare(ctx, needed...); err != nil {
			return nil, err
		}
	}
	arrivals := make([]arrival, len(targets))
	for n, t := range targets {
		if err := cmp.Or(t.err, ctx.Err()); err != nil {
			arrivals[n].err = err
		} else {
			arrivals[n], arrivals[n].err = l.start(ctx, t, opts)
		}
		arrivals[n].name = cmp.Or(t.key, names[n])
	}
	return l.arrive(ctx, arrivals), nil
}

// target is an issue's key and branch, or why a name has none.
type target struct {
	key, branch string
	err         error
}

func (p *Project) target(ctx context.Context, name string, opts StartOptions) (t target) {
	switch {
	case opts.PR > 0:
		t.key = fmt.Sprintf("PR-%d", opts.PR)
		t.branch = t.key
	case name == "" && opts.Branch != "":
		t.key, t.branch = key.ForBranch(opts.Branch), opts.Branch
		// A key that starts with a dash would read as a flag ever after.
		if t.key = strings.TrimLeft(t.key, "-"); t.key == "" {
			t.err = fault.New(codeBadBranch, "No key can be made of the branch name '%s'", t.branch).WithHint("Give one too: iw start KEY --branch NAME")
		}
	default:
		if t.key, t.err = p.parseKey(name); t.err != nil {
			return t
		}
		t.branch = cmp.Or(opts.Branch, p.Config.Worktree.BranchName(p.Name, t.key))
		name = strings.TrimSpace(name)
		if opts.Branch == "" && key.Leading(name) != "" && git.ValidBranch(name) {
			// The user named a branch, such as IW-12-fix, or one that differs by case.
			if exists, _ := p.Repo.HasRef(ctx, git.Heads+name); len(name) > len(t.key) || exists && name != t.key {
				t.branch = name
			}
		}
	}
	if t.err == nil && !git.ValidBranch(t.branch) {
		t.err = fault.New(codeBadBranch, "'%s' is not a valid branch name", t.branch).WithHint("Check --branch or worktree.branch")
	}
	return t
}

func (l launcher) start(ctx context.Context, t target, opts StartOptions) (arrival, error) {
	var lock *store.Lock
	if !opts.DryRun {
		var err error
		if lock, err = l.lockKey(ctx, t.key); err != nil {
			return arrival{}, err
		}
		defer lock.Release()
		if err := l.endKilledOf(ctx, t.key); err != nil {
			return arrival{}, err
		}
		if a, finished, err := l.finishKilledStart(ctx, t.key); finished || err != nil {
			return a, err
		}
	}
	dir := paths.Real(l.cfg.Worktree.Dir(l.Repo.Root(), l.Name, t.key))
	// The backend and git answer while the worktrees are being read.
	var taken bool
	var backendErr error
	var wg sync.WaitGroup
	aside, cancel := context.WithCancel(ctx)
	defer wg.Wait()
	defer cancel()
	wg.Go(func() { taken, backendErr = l.Backend.Exists(aside, l.ref(t.key, dir)) })
	wg.Go(func() { _, _ = l.Repo.Config(ctx) })
	stale, existing, err := l.clearance(ctx, t, dir)
	if existing != nil && !opts.DryRun && unfinished(existing) {
		return l.open(ctx, existing)
	} else if err != nil {
		return arrival{}, err
	}
	src, err := l.findSource(ctx, dir, t.branch, opts)
	if wg.Wait(); taken {
		info := l.Backend.Describe()
		return arrival{}, port.Fail(port.ErrExists, fmt.Sprintf("Use 'iw open %s' to attach to existing %s", t.key, info.Noun),
			"%s %s '%s' already exists", capitalised(info.Name), info.Noun, l.ref(t.key, dir).Name)
	} else if err = cmp.Or(backendErr, err); err != nil {
		return arrival{}, err
	}
	if opts.DryRun {
		return l.planStart(ctx, t.key, src, stale)
	}
	if src.Stranger {
		vouched, err := l.vouch(ctx, t.key, l.opts)
		if src.Stranger = !vouched; err != nil {
			return arrival{}, err
		}
	}
	for _, issue := range stale {
		if err := l.clearStale(ctx, issue); err != nil {
			return arrival{}, err
		}
	}
	return l.make(ctx, t.key, src, lock)
}

// unfinished reports whether an earlier start left a setup or an action to run.
func unfinished(issue *Issue) bool {
	site := issue.site()
	return site.Setup().State == hooks.SetupFailed || site.Progress(hooks.MainSlot) == hooks.Stalled
}

// clearance checks that the key, the folder and the branch are free. Stale are
// registrations in the way whose folder is gone.
func (p *Project) clearance(ctx context.Context, t target, dir string) (stale []*Issue, existing *Issue, err error) {
	issues, err := p.Issues(ctx)
	if err != nil {
		return nil, nil, err
	}
	issues = slices.DeleteFunc(issues, func(i *Issue) bool {
		gone := i.Missing && !i.Locked && (i.Key == t.key || i.Dir == dir || i.Branch == t.branch)
		if gone {
			stale = append(stale, i)
		}
		return gone
	})
	for _, issue := range issues {
		if issue.Key == t.key || issue.Dir == dir {
			exists := fault.New(CodeWorktreeExists, "Directory %s already exists", filepath.Base(issue.Dir)).
				WithHint("Use 'iw open %s' to open existing worktree", issue.Key)
			if issue.Missing {
				exists = fault.New(CodeWorktreeExists, "%s has a locked worktree whose folder is not there: %s", issue.Key, issue.Dir).
					WithHint("Bring the folder back, or run 'git worktree unlock' on it")
			}
			if issue.Key != t.key || issue.Missing {
				issue = nil
			}
			return nil, issue, exists
		}
	}
	if paths.Exists(dir) {
		return nil, nil, fault.New(codePathInUse, "Directory %s already exists, and is not a worktree of this repository", filepath.Base(dir)).
			WithHint("Move %s away, or change worktree.path", dir)
	}
	if holder, held := p.holderOf(ctx, issues, t.branch); held {
		return nil, nil, fault.New(codeBranchInUse, "Branch '%s' is already checked out at %s", t.branch, holder.Dir).
			WithHint("Work there, or switch that checkout to another branch first")
	}
	return stale, nil, nil
}

// make creates the worktree and the workspace, or takes back what it made.
func (l launcher) make(ctx context.Context, key string, src source, lock *store.Lock) (arrival, error) {
	l.UI.Say("Creating worktree %s...", filepath.Base(src.Dir))
	l.UI.Say("%s", src.summary())
	if err := l.journal(key).Write(src); err != nil {
		return arrival{}, err
	}
	err := l.Repo.Register(ctx, src.Addition, lock.File())
	if _, refused := errors.AsType[*run.Error](err); refused {
		err = fault.New(fault.Failed, "Cannot create the worktree %s on branch '%s' (%w)", src.Dir, src.Branch, err).
			WithHint("Choose another branch with --branch NAME, or another folder with worktree.path")
	}
	if err == nil {
		err = l.Repo.Checkout(ctx, src.Dir, lock.File(), l.progress())
	}
	var a arrival
	if err == nil {
		l.UI.Say("Worktree created at %s", src.Dir)
		a, err = l.complete(ctx, key, src)
	}
	if err != nil && a.workspace == nil {
		l.UI.Say("Cleaning up worktree...")
		return arrival{}, errors.Join(err, l.takeBack(context.WithoutCancel(ctx), key, src, false))
	}
	return a, err
}

func (src source) summary() string {
	switch {
	case !src.NewBranch:
		return fmt.Sprintf("Using existing branch '%s'", src.Branch)
	case src.Track != (git.Upstream{}):
		return fmt.Sprintf("Checking out branch '%s' from %s, and tracking it", src.Branch, src.Track.Remote)
	}
	return fmt.Sprintf("Creating new branch '%s'", src.Branch)
}

func capitalised(word string) string { return strings.ToUpper(word[:1]) + word[1:] }
