package start

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"sync"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/tcpports"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/remove"
	"github.com/iterative-works/iw/internal/work/source"
	"github.com/iterative-works/iw/internal/work/warm"
)

// planNew is the start of a key of which no killed run has left anything.
func (s *starter) planNew(ctx context.Context) (plan.Plan, error) {
	p := s.project
	t := s.target

	// The backend and git answer while the worktrees are being read.
	var workspaceErr error
	var questions sync.WaitGroup
	asking, stopAsking := context.WithCancel(ctx)
	defer questions.Wait()
	defer stopAsking()
	questions.Go(func() { workspaceErr = t.checkNoWorkspace(asking, p, s.open) })
	questions.Go(func() { _, _ = p.Repo.Config(ctx) })
	var refs []string
	questions.Go(func() { refs, _ = s.sources.RefNames(asking) })

	all, err := project.CheckoutsAbout(ctx, p, t.inTheWay)
	if err != nil {
		return nil, err
	}
	if err := p.Repo.CheckMainKnown(); err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(c *project.Checkout) bool { return c.Dir == t.takenBack.Dir })
	for _, c := range all {
		if c.Key == t.key && !c.Missing && hasUnfinishedJob(c) {
			s.warnOfNoCarry()
			return s.planOpen(ctx, c)
		}
	}
	stale, others := t.splitStale(all)
	if err := t.checkFree(ctx, p, others); err != nil {
		return nil, err
	}
	if err := t.checkNoTwinWorktree(others); err != nil {
		return nil, err
	}
	base, err := s.baseRef(ctx, others)
	if err != nil {
		return nil, err
	}
	src, err := s.sources.Find(ctx, source.Request{
		Dir: t.dir, Branch: t.branch, Base: base, DefaultBase: p.Config.Worktree.Base, PullRequest: s.opts.PR, PullRemote: s.opts.PRRemote,
		TakenBack: t.takenBack,
	})
	questions.Wait()
	if err := cmp.Or(workspaceErr, err); err != nil {
		return nil, err
	}
	twin, err := s.chooseTwin(ctx, src, refs, others)
	if err != nil {
		return nil, err
	}
	if twin != "" {
		return s.planOnTwin(ctx, twin)
	}
	return s.planCreation(ctx, src, stale)
}

// hasUnfinishedJob reports whether an earlier start left a setup or an action to run.
func hasUnfinishedJob(c *project.Checkout) bool {
	site := c.Hooks()
	return site.Setup().State == hooks.SetupFailed || site.Progress(hooks.MainSlot) == hooks.Stalled
}

func (s *starter) planCreation(ctx context.Context, src *source.Source, stale []*project.Checkout) (plan.Plan, error) {
	src.AttemptAt = s.target.attemptAt
	carryCheck, err := s.inspectCarry(ctx, src)
	if err != nil {
		return nil, err
	}
	if err := s.inheritDistrust(ctx, src); err != nil {
		return nil, err
	}
	var steps plan.Plan
	if src.Untrusted {
		trusted, question, err := s.launcher.ConfirmTrust(ctx, s.target.key)
		if err != nil {
			return nil, err
		}
		src.Untrusted = !trusted
		steps.Append(question)
	}
	steps.Append(src.Fetch)
	steps.Append(s.attempts.planSameCommit(src))
	steps.Append(carryCheck)
	for _, c := range stale {
		steps.Add(func(ctx context.Context) error { return s.clearStale(ctx, c) }, "clear the registration of %s, whose folder is gone", c.Dir)
	}
	steps.AddLines(func(ctx context.Context) error { return s.createWorktree(ctx, src) }, append(src.BranchStep(), "create the worktree "+src.Dir)...)

	s.result.Checkout = &project.Checkout{Key: s.target.key, Ref: s.project.Ref(s.target.key, src.Dir)}
	s.result.Checkout.Dir = src.Dir
	completion, err := s.planCompletion(ctx, &src.NewWorktree)
	steps.Append(completion)
	return steps, err
}

func (o opener) spares(made *project.NewWorktree) warm.Supply {
	return warm.Supply{Project: o.project, Caller: o.caller, Worktree: made, NoHooks: o.launcher.Options.NoHooks}
}

// clearStale unregisters a worktree whose folder is gone. Its index and HEAD may
// still hold work, so they go to the trash.
func (s *starter) clearStale(ctx context.Context, c *project.Checkout) error {
	s.caller.Console.Say("Clearing the registration of %s, whose folder is gone", c.Dir)
	if err := trash.Of(s.project.Repo).Clear(ctx, c.Worktree, c.Key, remove.PolicyOf(s.project)); err != nil {
		return err
	}
	s.caller.Console.Note("Its index is in the trash. If the folder was only moved, run: iw undo %s --to FOLDER", run.Quote(c.Key))
	_, err := tcpports.Release(ctx, c.Admin)
	return err
}

func (s *starter) createWorktree(ctx context.Context, src *source.Source) error {
	repo := s.project.Repo
	s.caller.Console.Brief("Creating %s on %s...", src.Dir, src.BranchPhrase())
	s.caller.Console.Narrate("Creating worktree %s...", filepath.Base(src.Dir))
	s.caller.Console.Narrate("%s", src.Summary())
	s.sayBase(ctx, src)
	if err := s.project.StartJournal(s.target.key).Write(src.NewWorktree); err != nil {
		return err
	}
	s.begun = src
	err := repo.Builder().Register(ctx, src.Addition, s.held.lock.File())
	if _, refused := errors.AsType[*run.Error](err); refused {
		if git.At(src.Dir).CheckedOut() { // somebody else was quicker, so there is nothing to take back
			s.begun = nil
			err = errors.Join(err, s.project.StartJournal(s.target.key).Remove())
		}
		return fault.New(fault.Failed, "Cannot create the worktree %s on branch '%s' (%w)", src.Dir, src.Branch, err).
			WithHint("Choose another branch with --branch NAME, or another folder with worktree.path")
	}
	if err != nil {
		return err
	}
	var progress io.Writer
	if ui.IsTerminal(s.caller.Console.Err) {
		progress = s.caller.Console.Err
	}
	fresh := func() error { return repo.Builder().Checkout(ctx, src.Addition, s.held.lock.File(), progress) }
	if err := s.spares(&src.NewWorktree).Checkout(ctx, s.held.lock.File(), fresh); err != nil {
		return err
	}
	s.caller.Console.Narrate("Worktree created at %s", src.Dir)
	return nil
}

// planCompletion is all of a start that follows the checkout of the result's
// worktree. Each step may be done again, so it also finishes a start that was killed.
func (o opener) planCompletion(ctx context.Context, made *project.NewWorktree) (plan.Plan, error) {
	c := o.result.Checkout
	c.Record.MadeByStart = true
	c.Record.Untrusted = made.Untrusted
	o.result.Started = true
	launchSteps, err := o.launcher.PlanFirst(ctx, o.result)
	if err != nil {
		return nil, err
	}
	var steps plan.Plan
	steps.AddLines(func(ctx context.Context) error { return o.record(ctx, c, made) })
	steps.Append(o.planCarry(ctx, c, made))
	steps.Append(launchSteps)
	steps.AddLines(func(context.Context) error { return o.project.StartJournal(c.Key).Remove() })
	steps.Append(o.spares(made).PlanRefill())
	return steps, nil
}

// record fills c in from the worktree that now exists, and stores what git cannot tell of it.
func (o opener) record(ctx context.Context, c *project.Checkout, made *project.NewWorktree) error {
	w, ok := o.project.Repo.WorktreeAt(ctx, git.AdminOf(made.Dir))
	if !ok {
		return fmt.Errorf("%s is no longer a worktree", made.Dir)
	}
	c.Worktree = w
	c.Ref = o.project.Ref(c.Key, w.Dir)
	return c.Amend(func(record *project.Record) {
		record.MadeByStart = true
		record.Open = true
		record.Base = made.Base
		record.BaseCommit = made.BaseCommit
		record.Untrusted = made.Untrusted
		record.AttemptAt = made.AttemptAt
	})
}
