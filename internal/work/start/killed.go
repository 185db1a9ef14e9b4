package start

import (
	"context"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/driver"
	"github.com/iterative-works/iw/internal/work/remove"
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
	_, err = driver.Run(ctx, p, caller, driver.Operation{Command: "doctor", Key: key, Plan: func(ctx context.Context) (plan.Plan, error) {
		killed, err := findKilled(ctx, p, caller, key)
		if killed == nil {
			return nil, err
		}
		whole = killed.whole != nil
		return plan.Plan{{Do: killed.tidy}}, nil
	}})
	return whole, err
}

// planRecovery finishes a killed removal of the key, and clears away a killed start
// that cannot be finished.
func (s *starter) planRecovery(ctx context.Context) (plan.Plan, error) {
	steps := remove.PlanRecovery(s.project, s.caller, s.issue.Key)
	if len(steps) > 0 { // the removal may take away the worktree of a killed start
		steps.AddLines(func(ctx context.Context) error {
			_, err := TakeBackKilled(ctx, s.project, s.caller, s.issue.Key)
			return err
		})
		return steps, nil
	}
	return s.planTidyKilled(ctx)
}

// planTidyKilled is empty unless the key has a killed start whose checkout is not whole.
func (s *starter) planTidyKilled(ctx context.Context) (plan.Plan, error) {
	killed, err := findKilled(ctx, s.project, s.caller, s.issue.Key)
	if killed == nil || killed.whole != nil {
		return nil, err
	}
	var steps plan.Plan
	steps.Add(killed.tidy, "clear away what the interrupted start of %s has left", killed.key)
	return steps, nil
}

// planFinishKilled does the rest of a killed start whose checkout is whole.
func (s *starter) planFinishKilled(ctx context.Context, killed *unfinishedStart) (plan.Plan, error) {
	var steps plan.Plan
	steps.Add(func(ctx context.Context) error {
		s.caller.Emit(FinishingKilled{Key: killed.key})
		return killed.tidy(ctx)
	}, "finish the interrupted start of %s", killed.key)
	completion, err := s.planCompletion(ctx, s.project.CheckoutOf(killed.key, *killed.whole), &killed.NewWorktree)
	return append(steps, completion...), err
}
