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

// carrySource reserves what each worktree gets a copy of or a link to, and in the main
// checkout the settings that iw reads only there.
func carrySource(ctx context.Context, p *project.Project, w git.Worktree) (carry.Source, error) {
	seeded, err := copyfiles.Plan(ctx, copyfiles.Options{From: p.Repo.Main, Copy: p.Config.Worktree.Copy, Link: p.Config.Worktree.Link})
	reserved := slices.Concat(seeded.Copied, seeded.Linked)
	if w.Dir == p.Repo.Main {
		reserved = append(reserved, config.ProjectFile, copyfiles.IncludeFile)
	}
	return carry.Source{Worktree: w, Reserved: reserved}, err
}

// warnOfNoCarry is for a start that goes on with a worktree of an earlier one.
func (s *starter) warnOfNoCarry() {
	if s.opts.Carry {
		s.caller.Warn("%s has its worktree already, so nothing more is carried there", s.target.key)
	}
}

// inspectCarry sets the source's CarryFrom if there is something to carry. Its plan
// is the check that only the fetch makes possible.
func (s *starter) inspectCarry(ctx context.Context, src *source.Source) (plan.Plan, error) {
	if !s.opts.Carry {
		return nil, nil
	}
	repo := s.project.Repo
	here, ok := worktreeWithAdmin(ctx, repo, git.AdminOf(repo.Here))
	if !ok || repo.Here == "" {
		return nil, fault.New(fault.Usage, "--carry needs a checkout to carry from").WithHint("Run it in the worktree that has the changes")
	}
	from, err := carrySource(ctx, s.project, here)
	if err != nil {
		return nil, err
	}
	load, err := carry.Inspect(ctx, repo, from)
	if err != nil {
		return nil, err
	}
	if len(load.Repositories) > 0 {
		s.caller.Warn("Submodules and nested repositories stay here: %s", ui.FirstFew(load.Repositories))
	}
	if len(load.Reserved) > 0 {
		s.caller.Console.Note("Untracked files that iw reads, or gives to each worktree, stay here: %s", ui.FirstFew(load.Reserved))
	}
	if len(load.Files) == 0 {
		s.caller.Warn("There are no uncommitted files to carry")
		return nil, nil
	}
	src.CarryFrom = here.Admin
	checkFits := func(ctx context.Context) error { return load.CheckFits(ctx, src.Commit) }
	if len(src.Fetch) == 0 {
		return nil, checkFits(ctx)
	}
	var steps plan.Plan
	steps.AddLines(checkFits)
	return steps, nil
}

// planCarry follows the checkout, and comes before anything runs in the new worktree.
func (o opener) planCarry(ctx context.Context, c *project.Checkout, made *project.NewWorktree) plan.Plan {
	if made.CarryFrom == "" {
		return nil
	}
	from, ok := worktreeWithAdmin(ctx, o.project.Repo, made.CarryFrom)
	if !ok {
		o.caller.Warn("The checkout that %s was carrying from is gone", c.Key)
		return nil
	}
	var steps plan.Plan
	steps.Add(func(ctx context.Context) error {
		if err := o.carry(ctx, from, c); err != nil {
			return fault.New(fault.From(err).Code, "%w", err).
				WithHint("Each change is in %s or in %s. 'iw open %s' carries the rest", from.Dir, c.Dir, c.Key)
		}
		// What is edited in the source from now on is not part of this start.
		made.CarryFrom = ""
		return o.project.StartJournal(c.Key).Write(*made)
	}, "carry the uncommitted files of %s there", from.Dir)
	return steps
}

func (o opener) carry(ctx context.Context, from git.Worktree, to *project.Checkout) error {
	o.held.keepWorktree = true
	origin, err := carrySource(ctx, o.project, from)
	if err != nil {
		return err
	}
	move, err := carry.Begin(ctx, o.project.Repo, origin, to.Worktree, o.held.lock.File())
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
	o.caller.Console.Say("Carried %s from %s", ui.Count(len(carried), "file"), from.Dir)
	if len(move.Left) > 0 {
		o.caller.Warn("These differ from what %s has, or changed meanwhile, and stay here too: %s", to.Key, ui.FirstFew(move.Left))
	}
	return nil
}
