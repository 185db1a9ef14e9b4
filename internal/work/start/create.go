package start

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/driver"
	"github.com/iterative-works/iw/internal/work/source"
	"github.com/iterative-works/iw/internal/work/warm"
)

// planWorktree makes the branch, and checks it out.
func (s *starter) planWorktree(src *source.Source, others []*project.Checkout) plan.Plan {
	var steps plan.Plan
	steps.AddLines(func(ctx context.Context) error {
		s.caller.Emit(CreatingWorktree{Key: s.issue.Key, Worktree: src.NewWorktree, Stack: s.stackOf(ctx, src, others)})
		if err := s.register(ctx, &src.NewWorktree); err != nil {
			return err
		}
		if err := s.checkOut(ctx, &src.NewWorktree); err != nil {
			return err
		}
		s.caller.Emit(WorktreeCreated{Dir: src.Dir})
		return nil
	}, append(src.BranchStep(), "create the worktree "+src.Dir)...)
	return steps
}

// register writes the journal, and then has git make the branch and an empty worktree.
func (s *starter) register(ctx context.Context, made *project.NewWorktree) error {
	journal := s.project.StartJournal(s.issue.Key)
	if err := journal.Write(*made); err != nil {
		return err
	}
	s.begun = made
	if made.NewBranch && made.Track == (git.Upstream{}) {
		_ = hosting.ForgetPull(ctx, s.project, made.Branch) // the next refresh drops it too
	}
	err := s.project.Repo.Builder().Register(ctx, made.Addition, driver.Lock(ctx).File())
	if _, refused := errors.AsType[*run.Error](err); !refused {
		return err
	}
	if git.At(made.Dir).CheckedOut() { // somebody else was quicker, so there is nothing to take back
		s.begun = nil
		err = errors.Join(err, journal.Remove())
	}
	return fault.New(fault.Failed, "Cannot create the worktree %s on branch '%s' (%w)", made.Dir, made.Branch, err).
		WithHint("Choose another branch with --branch NAME, or another folder with worktree.path")
}

// checkOut fills the worktree from a spare, or else afresh.
func (s *starter) checkOut(ctx context.Context, made *project.NewWorktree) (err error) {
	var progress io.Writer
	if ui.IsTerminal(s.caller.Progress) {
		progress = s.caller.Progress
	}
	lock := driver.Lock(ctx).File()
	fresh := func() error { return s.project.Repo.Builder().Checkout(ctx, made.Addition, lock, progress) }
	s.launch.CheckedOut, err = s.spares(made).Checkout(ctx, lock, fresh)
	return err
}

func (s *starter) spares(made *project.NewWorktree) warm.Supply {
	return warm.Supply{Project: s.project, Caller: s.caller, Worktree: made, NoHooks: s.opts.NoHooks}
}

// planCompletion is all of a start that follows the checkout. Each step may be done
// again, so it also finishes a start that was killed.
func (s *starter) planCompletion(ctx context.Context, c *project.Checkout, made *project.NewWorktree) (plan.Plan, error) {
	c.Record.MadeByStart = true
	c.Record.Untrusted = made.Untrusted
	made.Members = project.WithTies(made.Members, s.opts.Members...)
	c.Record.Members = project.WithTies(c.Record.Members, made.Members...)
	launchSteps, err := s.launch.PlanFirst(ctx, c)
	if err != nil {
		return nil, err
	}
	var steps plan.Plan
	steps.AddLines(func(ctx context.Context) error { return s.record(ctx, c, made) })
	steps.Append(s.planCarry(ctx, c, made))
	steps.Append(launchSteps)
	steps.AddLines(func(context.Context) error { return s.closeJournal(made) })
	steps.Append(s.spares(made).PlanRefill())
	return steps, nil
}

// record fills c in from the worktree that now exists, and stores what git cannot tell of it.
func (s *starter) record(ctx context.Context, c *project.Checkout, made *project.NewWorktree) error {
	w, ok := s.project.Repo.WorktreeAt(ctx, git.AdminOf(made.Dir))
	if !ok {
		return fmt.Errorf("%s is no longer a worktree", made.Dir)
	}
	c.Worktree = w
	c.Ref = s.project.Ref(c.Key, w.Dir)
	return c.Amend(func(record *project.Record) {
		record.MadeByStart = true
		record.Open = s.opts.Lead == nil
		record.Lead = cmp.Or(s.opts.Lead, record.Lead)
		record.Members = project.WithTies(record.Members, made.Members...)
		record.Title = made.Title
		record.Base = made.Base
		record.BaseCommit = made.BaseCommit
		record.Untrusted = made.Untrusted
		record.AttemptAt = made.AttemptAt
	})
}

// closeJournal ends the start: from here on, nothing takes the worktree back.
func (s *starter) closeJournal(made *project.NewWorktree) error {
	if err := s.project.StartJournal(s.issue.Key).Remove(); err != nil {
		return err
	}
	s.begun = nil
	s.caller.Emit(event.Started{Key: s.issue.Key, Branch: made.Branch, Base: git.ShortName(made.Base), Dir: made.Dir})
	return nil
}
