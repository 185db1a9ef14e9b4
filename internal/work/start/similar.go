package start

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/source"
)

// A similar branch is one of the issue's under another spelling than the one that
// start is about to create, such as ann/eng-5-login beside ENG-5.

// maxOffers keeps the question on one screen.
const maxOffers = 9

// chooseSimilarBranch is the existing branch that the user prefers to the new one of
// src, or empty. Where it cannot ask, it names the branches. refs are those of refsWithNumber.
func (s *starter) chooseSimilarBranch(ctx context.Context, src *source.Source, refs []string, linked []*project.Checkout) (string, error) {
	if !src.NewBranch || src.Track != (git.Upstream{}) || s.opts.PR > 0 {
		return "", nil
	}
	cfg, err := s.project.Repo.Config(ctx)
	if err != nil {
		return "", err
	}
	issue := key.Leading(s.issue.Key)
	similar := similarBranches(s.project, issue, s.batch.sources.Branches(cfg, refs))
	// A dry run still sees the branch of a killed start, which a real one has taken back by now.
	similar = slices.DeleteFunc(similar, func(b source.Branch) bool { return b.Name == s.branch })
	if len(similar) == 0 {
		return "", nil
	}
	free := slices.DeleteFunc(slices.Clone(similar), func(b source.Branch) bool {
		_, held := s.project.HolderOf(ctx, linked, b.Name)
		return held
	})
	mayOffer := len(free) > 0 && s.issue.branch == "" && s.opts.Base == ""
	if mayOffer && s.caller.Interactive() {
		chosen, err := s.offer(ctx, free[:min(len(free), maxOffers)])
		if !errors.Is(err, ui.ErrNoAnswer) {
			return chosen, err
		}
	}
	s.caller.Warn("%s has a branch already: %s. The new branch '%s' has none of its commits", issue, listBranches(similar), s.branch)
	if !mayOffer {
		return "", nil
	}
	// The way back begins with removing the new worktree, which a dry run does not make.
	tellWayBack := plan.Plan{{Do: func(context.Context) error {
		s.caller.Emit(SimilarBranchUnused{Key: s.issue.Key, Branch: free[0].Name})
		return nil
	}}}
	return "", tellWayBack.RunUnlessDry(ctx)
}

// refsWithNumber lists the local and remote branches whose names have the issue's number.
func (s *starter) refsWithNumber(ctx context.Context) []string {
	_, number, isIssue := strings.Cut(key.Leading(s.issue.Key), "-")
	if !isIssue {
		return nil
	}
	var patterns []string
	for _, prefix := range []string{git.Heads, git.Remotes} {
		patterns = append(patterns, prefix+"**/*"+number+"*", prefix+"**/*"+number+"*/**")
	}
	refs, _ := s.project.Repo.RefNames(ctx, patterns...) // without them there is only less to offer
	return refs
}

// similarBranches leaves out the branches of attempts, which are siblings by design.
func similarBranches(p *project.Project, issue string, branches []source.Branch) []source.Branch {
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

// offer gives the branch that the user chooses, or nothing. A dry run plans for the first.
func (s *starter) offer(ctx context.Context, branches []source.Branch) (string, error) {
	chosen := branches[0].Name
	var question plan.Plan
	question.Add(func(ctx context.Context) (err error) {
		chosen, err = s.askWhich(ctx, branches)
		return err
	}, "ask whether to work on the existing branch '%s'", chosen)
	err := question.RunUnlessDry(ctx)
	return chosen, err
}

// askWhich asks until it understands the answer.
func (s *starter) askWhich(ctx context.Context, branches []source.Branch) (string, error) {
	for {
		answer, err := s.caller.Ask(ctx, WhichBranch{Key: s.issue.Key, New: s.branch, Existing: branches})
		if err != nil {
			return "", err
		}
		switch strings.ToLower(answer) {
		case "", "y", "yes":
			return branches[0].Name, nil
		case "n", "no":
			return "", nil
		}
		if n, _ := strconv.Atoi(answer); 1 <= n && n <= len(branches) {
			return branches[n-1].Name, nil
		}
	}
}
