package merge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/landed"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
)

// combine gives the commit that the base is to move to.
func (l *landing) combine(ctx context.Context, combiner git.Combiner) (string, error) {
	c := l.checkout
	onto := l.onto.Commit
	status, err := l.status(ctx, combiner)
	if err != nil || status == landed.Landed {
		return onto, err
	}
	if status.LooksEmpty() {
		return "", fault.New(codeNothingToMerge, "'%s' has no commits of its own to land on %s", c.Branch, l.branch).
			WithHint("Commit your work first, or drop the issue with: iw rm %s --delete-branch", run.Quote(c.Key))
	}
	rules := l.config.MergeRules(l.branch)
	if rules.Trust != "" {
		if err := git.VerifySignature(ctx, c.Dir, l.tip, rules.Trust); err != nil {
			return "", fault.New(fault.Failed, "Git is set to merge only trusted signatures, and '%s' has none: %w", c.Branch, err).
				WithHint("Sign its last commit: git -C %s commit --amend --no-edit --gpg-sign", run.Quote(c.Dir))
		}
	}
	if l.req.Method == project.ByRebase {
		return combiner.Rebase(ctx, onto, l.tip)
	}
	message, err := l.message(ctx, combiner)
	if err != nil {
		return "", err
	}
	if l.req.Method == project.BySquash {
		return combiner.Squash(ctx, onto, l.tip, message)
	}
	tip, err := l.ownCommits(ctx, combiner)
	if err != nil {
		return "", err
	}
	if tip != l.tip {
		combiner.ForkPoint = ""
	}
	ahead, err := git.IsAncestor(ctx, c.Dir, onto, tip)
	switch {
	case err != nil:
		return "", err
	case ahead && l.req.Message == "" && rules.Forward != git.NeverForward:
		return tip, nil
	case rules.Forward == git.OnlyForward:
		return "", fault.New(codeMergeConflict, "Landing '%s' needs a merge commit, and git is set to allow only fast-forwards", c.Branch).
			WithHint("Add --rebase or --squash")
	}
	return combiner.Merge(ctx, onto, tip, message)
}

// ownCommits is the tip that a plain merge lands. A branch that still has the commits
// of a squashed parent is copied without them, unless its history has merges to keep.
func (l *landing) ownCommits(ctx context.Context, combiner git.Combiner) (string, error) {
	if l.forkPoint == "" {
		return l.tip, nil
	}
	if hasMerges, err := combiner.HasMerges(ctx, l.onto.Commit, l.tip); err != nil || hasMerges {
		return l.tip, err
	}
	return combiner.Rebase(ctx, l.onto.Commit, l.tip)
}

// status says whether the branch has landed. If the base took a copy of its work and then reverted that,
// the branch is still to land, as it is for git merge.
func (l *landing) status(ctx context.Context, combiner git.Combiner) (landed.Status, error) {
	if l.tip == "" {
		return landed.Empty, nil
	}
	base := l.destination
	base.Base = l.onto
	status, err := l.project.Bases().Status(ctx, l.checkout, l.tip, base)
	if status == landed.Landed {
		if reverted, err := combiner.Reverted(ctx, l.onto.Commit, l.tip); reverted || err != nil {
			return landed.Pending, err
		}
	}
	return status, err
}

func (l *landing) message(ctx context.Context, combiner git.Combiner) (string, error) {
	if l.req.Message != "" {
		return strings.TrimSpace(l.req.Message) + "\n", nil
	}
	if l.req.Method == project.ByMerge {
		return fmt.Sprintf("Merge branch '%s' into %s\n", l.checkout.Branch, l.branch), nil
	}
	messages, err := combiner.Messages(ctx, l.onto.Commit, l.tip)
	return cmp.Or(messages, l.checkout.Branch+"\n"), err
}

// explain adds the next commands to a failure of combine.
func (l *landing) explain(err error) error {
	c := l.checkout
	again := "iw merge " + run.Quote(c.Key)
	if l.req.Method != project.ByMerge {
		again += " --" + string(l.req.Method)
	}
	next := project.CatchUpByHand(c, l.onto, l.forkPoint, l.req.Method == project.ByRebase) + "\n  " + again
	if conflict, ok := errors.AsType[*git.Conflict](err); ok {
		return fault.New(codeMergeConflict, "'%s' conflicts with %s in %s. Nothing was changed", c.Branch, l.onto.Name(), ui.FirstFew(conflict.Files)).
			WithHint("Resolve it in the worktree:\n%s", next)
	}
	if run.ExitCode(err) > 0 && fault.From(err).Hint == "" {
		return fault.New(fault.Failed, "Cannot land '%s' on %s. Nothing was changed: %w", c.Branch, l.branch, err).
			WithHint("Fix what git reports, then run: %s", again)
	}
	return err
}
