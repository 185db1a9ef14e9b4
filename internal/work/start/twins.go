package start

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/source"
)

// A twin is a branch of the issue under another spelling than the one that start
// is about to create, such as ann/eng-5-login beside ENG-5.

// maxOffers keeps the question on one screen.
const maxOffers = 9

// checkNoTwinWorktree refuses a key by which a worktree is found already, unless
// the user has asked for another branch.
func (t target) checkNoTwinWorktree(others []*project.Checkout) error {
	found := project.OnBranchOf(others, t.key)
	if len(found) == 0 || t.branchNamed {
		return nil
	}
	c := found[0]
	return fault.New(CodeWorktreeExists, "%s has a worktree already, on branch '%s': %s", t.key, c.Branch, c.Dir).
		WithHint("Use 'iw open %s' to open existing worktree, or --branch %s for a second one", c.Key, run.Quote(t.branch))
}

// chooseTwin is the existing branch that the user prefers to the new one of src, or
// empty. Where it cannot ask, it names the twins. refs are as for Finder.Branches.
func (s *starter) chooseTwin(ctx context.Context, src *source.Source, refs []string, linked []*project.Checkout) (string, error) {
	if !src.NewBranch || src.Track != (git.Upstream{}) || s.opts.PR > 0 {
		return "", nil
	}
	cfg, err := s.project.Repo.Config(ctx)
	if err != nil {
		return "", err
	}
	issue := key.Leading(s.target.key)
	twins := twinsOf(s.project, issue, s.sources.Branches(cfg, refs))
	// A dry run still sees the branch that a killed run has left.
	twins = slices.DeleteFunc(twins, func(b source.Branch) bool { return b.Name == s.target.branch })
	if len(twins) == 0 {
		return "", nil
	}
	free := slices.DeleteFunc(slices.Clone(twins), func(b source.Branch) bool {
		_, held := s.project.HolderOf(ctx, linked, b.Name)
		return held
	})
	wantsNew := s.target.branchNamed || s.opts.Base != "" || s.attempts != nil
	if len(free) > 0 && !wantsNew && s.caller.Interactive() {
		chosen, err := s.offer(ctx, free[:min(len(free), maxOffers)])
		if !errors.Is(err, ui.ErrNoAnswer) {
			return chosen, err
		}
	}
	s.caller.Warn("%s has a branch already: %s. The new branch '%s' has none of its commits", issue, listBranches(twins), s.target.branch)
	if len(free) > 0 && !wantsNew {
		s.sayHowToUse(free[0])
	}
	return "", nil
}

// planOnTwin is planNew on the branch that chooseTwin gave.
func (s *starter) planOnTwin(ctx context.Context, twin string) (plan.Plan, error) {
	s.target.branch = twin
	s.target.branchNamed = true
	var question plan.Plan
	if s.opts.DryRun {
		question.Add(func(context.Context) error { return nil }, "ask whether to work on the existing branch '%s'", twin)
	}
	steps, err := s.planNew(ctx)
	return append(question, steps...), err
}

// twinsOf leaves out the branches of attempts, which are siblings by design.
func twinsOf(p *project.Project, issue string, branches []source.Branch) []source.Branch {
	if issue == "" {
		return nil
	}
	prefix := cmp.Or(p.Config.Tracker.TeamPrefix, p.Config.Tracker.Team)
	usual := p.Config.Worktree.BranchName(p.Name(), issue)
	return slices.DeleteFunc(branches, func(b source.Branch) bool {
		if !key.Mentions(b.Name, issue, prefix) {
			return true
		}
		suffix, ok := strings.CutPrefix(b.Name, usual)
		return ok && key.ParseAttempt(issue+suffix, prefix, agent.Names(&p.Config.Config)) != ""
	})
}

func listBranches(branches []source.Branch) string {
	names := make([]string, len(branches))
	for n, b := range branches {
		names[n] = b.String()
	}
	return ui.FirstFew(names)
}

func (s *starter) sayHowToUse(twin source.Branch) {
	command := run.Quote("iw", "start", s.target.key, "--branch", twin.Name)
	if !s.opts.DryRun {
		command = run.Quote("iw", "rm", s.target.key, "--delete-branch") + " && " + command
	}
	s.caller.Console.Note("To work on that one instead: %s", command)
}

// offer asks until it understands the answer. Enter takes the first twin, as does a dry run.
func (s *starter) offer(ctx context.Context, twins []source.Branch) (string, error) {
	if s.opts.DryRun {
		return twins[0].Name, nil
	}
	question := fmt.Sprintf("%s has a branch already: %s. Work on it? [Y/n]", s.target.key, twins[0])
	if len(twins) > 1 {
		s.caller.Console.Say("%s has branches already:", s.target.key)
		for n, twin := range twins {
			s.caller.Console.Say("  %d  %s", n+1, twin)
		}
		question = fmt.Sprintf("Work on which one, or n for the new branch '%s'? [1]", s.target.branch)
	}
	for {
		answer, err := s.caller.Ask(ctx, question)
		if err != nil {
			return "", err
		}
		switch strings.ToLower(answer) {
		case "", "y", "yes":
			return twins[0].Name, nil
		case "n", "no":
			return "", nil
		}
		if n, _ := strconv.Atoi(answer); 1 <= n && n <= len(twins) {
			return twins[n-1].Name, nil
		}
	}
}
