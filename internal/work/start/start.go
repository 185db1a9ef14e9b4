// Package start gives an issue its worktree and workspace, and opens one that has them.
package start

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/launch"
	"github.com/iterative-works/iw/internal/work/remove"
	"github.com/iterative-works/iw/internal/work/source"
)

// Options are the flags of iw start.
type Options struct {
	launch.Options
	Branch, Base string
	PR           int
	// PRRemote is the remote that has the pull request, if its address has told.
	PRRemote        string
	NoFetch, DryRun bool
	// Carry moves the current checkout's uncommitted work to the new one.
	Carry bool
}

// Start gives each name a worktree and a workspace, or one for each of several
// agents. With Branch or PR, names may be empty.
func Start(ctx context.Context, p *project.Project, caller *op.Caller, names []string, opts Options) ([]project.Report, error) {
	if len(names) == 0 {
		names = []string{""}
	}
	launchers, err := launchersFor(p, caller, opts)
	if err != nil {
		return nil, err
	}
	var question plan.Plan
	if slices.ContainsFunc(names, func(name string) bool { return validName(ctx, p, name, opts) }) {
		for _, launcher := range launchers {
			if question, err = launcher.Prepare(ctx, opts.scopes(caller)...); err != nil {
				return nil, err
			}
		}
	}
	starters := startersFor(names, launchers, source.NewFinder(p.Repo, caller, opts.NoFetch), opts)
	if len(starters) > 1 {
		open := listOpen(ctx, p.Backend)
		for _, s := range starters {
			s.open = open
		}
	}
	if opts.DryRun {
		var planned []project.Report
		for _, s := range starters {
			planned = append(planned, s.show(ctx, question))
			question = nil
		}
		return planned, nil
	}
	var results []*launch.Result
	var started []string
	for _, s := range starters {
		s.result.Fail(s.run(ctx))
		results = append(results, s.result)
		if s.result.Checkout != nil {
			started = append(started, s.result.Checkout.TrackerKey())
		}
	}
	if !opts.NoFetch {
		hosting.FetchTitlesLater(ctx, p, started)
	}
	return launchers[0].Finish(ctx, results...), nil
}

// launchersFor gives one for each name in --agent.
func launchersFor(p *project.Project, caller *op.Caller, opts Options) ([]*launch.Launcher, error) {
	agents, err := agentsOf(opts.Agent)
	var launchers []*launch.Launcher
	for _, agent := range agents {
		launcher := &launch.Launcher{Project: p, Caller: caller, Options: opts.Options, DryRun: opts.DryRun}
		launcher.Options.Agent = agent
		launchers = append(launchers, launcher)
	}
	return launchers, err
}

func startersFor(names []string, launchers []*launch.Launcher, sources *source.Finder, opts Options) []*starter {
	var starters []*starter
	for _, name := range names {
		var group *attempts
		if len(launchers) > 1 {
			group = &attempts{numbered: map[string]int{}}
		}
		for _, launcher := range launchers {
			starters = append(starters, &starter{opener: newOpener(launcher, name), sources: sources, opts: opts, attempts: group})
		}
	}
	return starters
}

// scopes are the project's settings that a start acts on.
func (o Options) scopes(caller *op.Caller) []config.Scope {
	scopes := []config.Scope{config.ScopeProjectName, config.ScopeWorktreePath}
	// A pull request that nobody can be asked about runs nothing.
	if o.PR == 0 || o.Yes || caller.Interactive() {
		scopes = append(scopes, config.ScopeHooks, config.ScopePanes, config.ScopeAgents)
	}
	return scopes
}

// starter is the start of one name.
type starter struct {
	opener
	sources *source.Finder
	open    openWorkspaces
	opts    Options
	target  target
	// attempts is nil unless this is one of several.
	attempts *attempts
	// begun is set once there is something to take back.
	begun *source.Source
}

func (s *starter) resolve(ctx context.Context) (err error) {
	s.target, err = targetOf(ctx, s.project, s.result.Name, s.opts)
	if err == nil && s.attempts != nil {
		s.target = s.attempts.targetFor(ctx, s.project, s.target, s.launcher.Options.Agent)
	}
	s.result.Name = cmp.Or(s.target.key, s.result.Name)
	return cmp.Or(err, ctx.Err())
}

// resolveAndLock chooses again if, while it waited for the lock, the start of
// another branch has taken the key that was made of this one.
func (s *starter) resolveAndLock(ctx context.Context) (err error) {
	if err := s.resolve(ctx); err != nil {
		return err
	}
	for {
		if s.held.lock, err = s.project.LockKey(ctx, s.target.key); err != nil || !s.target.keyFromBranch {
			return err
		}
		locked := s.target.key
		s.target, err = targetOf(ctx, s.project, "", s.opts)
		if err == nil && s.target.key == locked {
			return nil
		}
		s.held.lock.Release()
		if err != nil {
			return err
		}
		s.result.Name = s.target.key
	}
}

// show prints the plan, after the question that would come before it.
func (s *starter) show(ctx context.Context, question plan.Plan) project.Report {
	if err := s.resolve(ctx); err != nil {
		return s.project.Failure(s.result.Name, err)
	}
	steps, err := s.plan(ctx)
	if err != nil {
		return s.project.Failure(s.result.Name, err)
	}
	steps = slices.Concat(question, steps)
	s.caller.Console.Say("To start %s, iw would:\n%s", s.target.key, steps)
	return project.Report{Key: s.target.key, Project: s.project.Name(), Path: &s.target.dir, Branch: &s.target.branch, Plan: steps.Lines()}
}

// run carries the plan out. If that fails before there is a workspace, it takes back what it made.
func (s *starter) run(ctx context.Context) (err error) {
	if err := s.resolveAndLock(ctx); err != nil {
		return err
	}
	defer s.held.lock.Release()
	steps, err := s.plan(ctx)
	if err != nil {
		return err
	}
	err = steps.Run(ctx)
	switch {
	case err == nil || s.begun == nil:
		return err
	case s.result.Workspace != nil:
		return errors.Join(err, s.project.StartJournal(s.target.key).Remove())
	case s.held.keepWorktree:
		s.caller.Warn("%s holds your uncommitted work, so it stays. 'iw open %s' finishes the start", s.target.dir, s.target.key)
		return err
	}
	s.caller.Console.Say("Cleaning up worktree...")
	unfinished := unfinishedStart{project: s.project, caller: s.caller, key: s.target.key, NewWorktree: s.begun.NewWorktree}
	return errors.Join(err, unfinished.takeBack(context.WithoutCancel(ctx)))
}

// plan first ends whatever killed runs have left of the key.
func (s *starter) plan(ctx context.Context) (plan.Plan, error) {
	key := s.target.key
	steps := remove.PlanRecovery(s.project, s.caller, key)
	if len(steps) == 0 {
		return s.planAfterRemovals(ctx)
	}
	steps.AddLater(s.planAfterRemovals, "then look at %s again", key)
	return steps, nil
}

func (s *starter) planAfterRemovals(ctx context.Context) (plan.Plan, error) {
	if s.opts.DryRun {
		return s.planAfterKill(ctx)
	}
	return s.planRecovery(ctx, s.target.key, s.planNew)
}
