package start

import (
	"context"
	"fmt"
	"slices"

	"github.com/iterative-works/iw/internal/carry"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/copyfiles"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/driver"
	"github.com/iterative-works/iw/internal/work/source"
)

// worktreeWithAdmin is the main worktree or a linked one, if its folder is there.
func worktreeWithAdmin(ctx context.Context, repo *git.Repo, admin string) (git.Worktree, bool) {
	if main, ok := repo.MainWorktree(ctx); ok && paths.Real(main.Admin) == paths.Real(admin) {
		return main, true
	}
	w, ok := repo.WorktreeAt(ctx, admin)
	return w, ok && !w.Missing
}

// carrySource is the worktree to carry from, with the files that must stay there: those that iw copies or
// links into each worktree and, in the main checkout, iw's own settings.
func carrySource(ctx context.Context, p *project.Project, w git.Worktree) (carry.Source, error) {
	seeded, err := copyfiles.Plan(ctx, copyfiles.Options{From: p.Repo.Main, Copy: p.Config.Worktree.Copy, Link: p.Config.Worktree.Link})
	reserved := slices.Concat(seeded.Copied, seeded.Linked)
	if w.Dir == p.Repo.Main {
		reserved = append(reserved, config.ProjectFile, copyfiles.IncludeFile)
	}
	return carry.Source{Worktree: w, Reserved: reserved}, err
}

// inspectCarry sets the source's CarryFrom if there is something to carry.
func (s *starter) inspectCarry(ctx context.Context, src *source.Source) error {
	if !s.opts.Carry {
		return nil
	}
	repo := s.project.Repo
	here, ok := worktreeWithAdmin(ctx, repo, git.AdminOf(repo.Here))
	if !ok || repo.Here == "" {
		return fault.New(fault.Usage, "--carry needs a checkout to carry from").WithHint("Run it in the worktree that has the changes")
	}
	from, err := carrySource(ctx, s.project, here)
	if err != nil {
		return err
	}
	load, err := carry.Inspect(ctx, repo, from)
	if err != nil {
		return err
	}
	if len(load.Repositories) > 0 {
		s.caller.Warn("Submodules and nested repositories stay here: %s", ui.FirstFew(load.Repositories))
	}
	if len(load.Reserved) > 0 {
		s.caller.Emit(ReservedFilesStay{Paths: load.Reserved})
	}
	if len(load.Files) == 0 {
		s.caller.Warn("There are no uncommitted files to carry")
		return nil
	}
	src.CarryFrom = here.Admin
	if src.Commit == "" { // a dry run has not fetched it
		return nil
	}
	return load.CheckFits(ctx, src.Commit)
}

// planCarry follows the checkout, and comes before anything runs in the new worktree.
func (s *starter) planCarry(ctx context.Context, c *project.Checkout, made *project.NewWorktree) plan.Plan {
	if made.CarryFrom == "" {
		return nil
	}
	from, ok := worktreeWithAdmin(ctx, s.project.Repo, made.CarryFrom)
	if !ok {
		s.caller.Warn("The checkout that %s was carrying from is gone", c.Key)
		return nil
	}
	var steps plan.Plan
	steps.Add(func(ctx context.Context) error {
		if err := s.carry(ctx, from, c); err != nil {
			return fault.New(fault.From(err).Code, "%w", err).
				WithHint("Each change is in %s or in %s. 'iw open %s' carries the rest", from.Dir, c.Dir, c.Key)
		}
		// What is edited in the source from now on is not part of this start.
		made.CarryFrom = ""
		return s.project.StartJournal(c.Key).Write(*made)
	}, "carry the uncommitted files of %s there", from.Dir)
	return steps
}

func (s *starter) carry(ctx context.Context, from git.Worktree, to *project.Checkout) error {
	s.holdsWork = true
	origin, err := carrySource(ctx, s.project, from)
	if err != nil {
		return err
	}
	move, err := carry.Begin(ctx, s.project.Repo, origin, to.Worktree, driver.Lock(ctx).File())
	if err != nil {
		return err
	}
	defer move.Close()
	if err := move.Copy(ctx); err != nil {
		return err
	}
	carried, err := move.Release(ctx)
	if err != nil {
		return fmt.Errorf("cannot take the originals away: %w", err)
	}
	s.caller.Emit(Carried{Files: len(carried), From: from.Dir})
	if len(move.Left) > 0 {
		s.caller.Warn("These differ from what %s has, or changed meanwhile, and stay here too: %s", to.Key, ui.FirstFew(move.Left))
	}
	return nil
}
