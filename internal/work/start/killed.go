package start

import (
	"context"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
)

// unfinishedStart is a start that has written its journal, and then failed or was killed.
type unfinishedStart struct {
	project.NewWorktree
	project *project.Project
	caller  *op.Caller
	key     string
	killed  bool
	// whole is its worktree, if the checkout has finished: the user may have worked there.
	whole *git.Worktree
	// outdated is set if that was moved or deleted since, and is a checkout like any other.
	outdated bool
}

// findKilled is nil if the key's start was not killed. To act on the result, hold the
// key's lock, which the killed start's git held to its end.
func findKilled(ctx context.Context, p *project.Project, caller *op.Caller, key string) (*unfinishedStart, error) {
	journal, found, err := p.StartJournal(key).Read()
	if err != nil || !found {
		return nil, err
	}
	all, err := p.Repo.Worktrees(ctx)
	if err != nil {
		return nil, err
	}
	u := &unfinishedStart{NewWorktree: journal, project: p, caller: caller, key: key, killed: true}
	for _, w := range all {
		switch {
		case !w.CheckedOut():
		case paths.Same(w.Dir, u.Dir) && !w.Missing:
			u.whole = &w
		case w.Dir == u.Dir || w.Branch == u.Branch:
			u.outdated = true
		}
	}
	return u, nil
}

// tidy takes the start back, unless its checkout has finished.
func (u *unfinishedStart) tidy(ctx context.Context) error {
	u.project.Repo.Builder().ClearLocks(u.Addition)
	switch {
	case u.whole != nil:
		return nil
	case u.outdated:
		return u.project.StartJournal(u.key).Remove()
	}
	return u.takeBack(ctx)
}

// TakeBackKilled takes back a killed start. One whose checkout is whole stays for
// iw open to complete.
func TakeBackKilled(ctx context.Context, p *project.Project, caller *op.Caller, key string) (whole bool, err error) {
	lock, err := p.LockKey(ctx, key)
	if err != nil {
		return false, err
	}
	defer lock.Release()
	killed, err := findKilled(ctx, p, caller, key)
	if killed == nil {
		return false, err
	}
	return killed.whole != nil, killed.tidy(ctx)
}

// planAfterKill is for a dry run, which cannot take a killed start back and look again.
// It plans as if that had been done.
func (s *starter) planAfterKill(ctx context.Context) (plan.Plan, error) {
	killed, err := findKilled(ctx, s.project, s.caller, s.target.key)
	if err != nil || killed == nil || killed.whole != nil {
		return s.planRecovery(ctx, s.target.key, s.planNew)
	}
	if !killed.outdated {
		s.target.takenBack = killed.Addition
	}
	steps, err := s.planNew(ctx)
	return append(killed.planTidy(), steps...), err
}

func (u *unfinishedStart) planTidy() plan.Plan {
	var steps plan.Plan
	steps.Add(u.tidy, "clear away what the interrupted start of %s has left", u.key)
	return steps
}

// planRecovery completes the key's killed start if its checkout is whole.
// Otherwise it clears away what that left, if anything, and goes on with next.
func (o opener) planRecovery(ctx context.Context, key string, next func(context.Context) (plan.Plan, error)) (plan.Plan, error) {
	killed, err := findKilled(ctx, o.project, o.caller, key)
	if err != nil {
		return nil, err
	}
	if killed == nil {
		return next(ctx)
	}
	var steps plan.Plan
	if killed.whole == nil {
		steps = killed.planTidy()
		steps.AddLater(next, "then look at %s again", key)
		return steps, nil
	}
	steps.Add(func(ctx context.Context) error {
		o.caller.Console.Say("Finishing the interrupted start of %s...", key)
		return killed.tidy(ctx)
	}, "finish the interrupted start of %s", key)
	o.result.Checkout = o.project.CheckoutOf(key, *killed.whole)
	if err := o.launcher.Locate(ctx, o.result); err != nil {
		return nil, err
	}
	completion, err := o.planCompletion(ctx, &killed.NewWorktree)
	steps.Append(completion)
	return steps, err
}
