package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/landed"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/store"
)

// landing puts one branch on its base. The result is made of objects alone, and
// the base then moves to it in one step, so nothing is ever half merged.
type landing struct {
	*Project
	issue *Issue
	opts  MergeOptions
	git   git.Config
	// branch is the local base, and was its head, or empty if it does not exist yet.
	branch, was string
	// onto is what tip is combined with: the branch, or its upstream if that is ahead.
	onto        base
	tip, result string
}

func (l *landing) land(ctx context.Context) (err error) {
	var lock *store.Lock
	if !l.opts.DryRun {
		if lock, err = store.Acquire(ctx, filepath.Join(l.Repo.StateDir(), "merge.lock")); err != nil {
			return err
		}
		defer lock.Release()
	}
	if l.git, err = l.Repo.Config(ctx); err != nil {
		return err
	}
	if l.tip, err = git.Commit(ctx, l.issue.Dir, git.Heads+l.issue.Branch); err != nil {
		return err
	}
	if err := l.findTarget(ctx); err != nil {
		return err
	}
	if l.result, err = l.combine(ctx); err != nil {
		return l.explain(err)
	}
	if l.result == l.was {
		if !l.opts.DryRun {
			l.UI.Say("'%s' has landed on %s already", l.issue.Branch, l.branch)
		}
		return nil
	}
	checkout, err := l.checkoutOfBase(ctx)
	if err != nil || l.opts.DryRun {
		return err
	}
	if err := l.advance(ctx, checkout, lock); err != nil {
		return err
	}
	l.forgetBases()
	l.UI.Say("Landed '%s' on %s, which is now at %.12s. Nothing was pushed", l.issue.Branch, l.branch, l.result)
	return nil
}

// localBranch is the branch that a ref is or stands for, or empty.
func localBranch(cfg git.Config, ref string) string {
	if name, ok := strings.CutPrefix(ref, git.Heads); ok {
		return name
	}
	if from, ok := (sourcer{git: cfg}).onRemote(ref); ok && strings.HasPrefix(ref, remoteRefs) {
		return strings.TrimPrefix(from.Ref, git.Heads)
	}
	return ""
}

func (l *landing) findTarget(ctx context.Context) error {
	b, err := l.baseOf(ctx, l.issue)
	if err != nil {
		return err
	}
	if l.branch = localBranch(l.git, b.Ref); l.branch == "" || l.branch == l.issue.Branch {
		return fault.New(codeBadBase, "%s has no branch to land on: its base is '%s'", l.issue.Key, b.name()).
			WithHint("Check out the branch that you want, and run: git merge %s", run.Quote(l.issue.Branch))
	}
	if l.was, err = git.Commit(ctx, l.issue.Dir, git.Heads+l.branch); err != nil {
		return err
	}
	if l.onto = b; l.was == "" || l.was == b.Commit {
		return nil
	}
	if behind, err := git.IsAncestor(ctx, l.issue.Dir, l.was, b.Commit); err != nil || behind {
		return err
	}
	l.onto = base{Ref: git.Heads + l.branch, Commit: l.was}
	// Copying would pass other people's commits off as the issue's.
	fork, _ := git.Text(ctx, l.issue.Dir, "merge-base", l.tip, b.Commit)
	if l.opts.Method == ByMerge || fork == "" {
		return nil
	}
	if has, err := git.IsAncestor(ctx, l.issue.Dir, fork, l.was); err != nil || has {
		return err
	}
	return fault.New(codeBadBase, "%s has diverged from %s, and lacks commits that '%s' builds on", l.branch, b.name(), l.issue.Branch).
		WithHint("Bring %s up to date first, with 'git pull' in its checkout", l.branch)
}

func (l *landing) combine(ctx context.Context) (string, error) {
	rules := mergeRulesOf(l.git, l.branch)
	combiner, onto := git.Combiner{Dir: l.issue.Dir, Sign: rules.sign && !l.opts.DryRun, Encoding: rules.encoding}, l.onto.Commit
	switch status, err := l.status(ctx, combiner); {
	case err != nil || status == landed.Landed:
		return onto, err
	case status == landed.Empty:
		return "", fault.New(codeNothingToMerge, "'%s' has no commits of its own to land on %s", l.issue.Branch, l.branch).
			WithHint("Commit your work first, or drop the issue with: iw rm %s --delete-branch", run.Quote(l.issue.Key))
	}
	if rules.trust != "" {
		if _, err := git.Text(ctx, l.issue.Dir, "-c", "gpg.minTrustLevel="+rules.trust, "verify-commit", l.tip); err != nil {
			return "", fault.New(fault.Failed, "Git is set to merge only trusted signatures, and '%s' has none: %w", l.issue.Branch, err).
				WithHint("Sign its last commit: git -C %s commit --amend --no-edit --gpg-sign", run.Quote(l.issue.Dir))
		}
	}
	if l.opts.Method == ByRebase {
		return combiner.Rebase(ctx, onto, l.tip)
	}
	message, err := l.message(ctx, combiner)
	if err != nil {
		return "", err
	}
	if l.opts.Method == BySquash {
		return combiner.Squash(ctx, onto, l.tip, message)
	}
	switch ahead, err := git.IsAncestor(ctx, l.issue.Dir, onto, l.tip); {
	case err != nil || ahead && l.opts.Message == "" && rules.forward != neverForward:
		return l.tip, err
	case rules.forward == onlyForward:
		return "", fault.New(codeMergeConflict, "Landing '%s' needs a merge commit, and git is set to allow only fast-forwards", l.issue.Branch).
			WithHint("Add --rebase or --squash")
	}
	return combiner.Merge(ctx, onto, l.tip, message)
}

// status counts a branch whose copy the base has reverted as yet to land, as
// git merge does.
func (l *landing) status(ctx context.Context, combiner git.Combiner) (landed.Status, error) {
	if l.tip == "" {
		return landed.Empty, nil
	}
	relation, err := landed.Compare(ctx, l.issue.Dir, l.tip, l.onto.Commit)
	if err != nil {
		return landed.Pending, err
	}
	status, err := landed.Judge(ctx, l.issue.Dir, l.issue.lineOfWork(l.tip), l.onto.Commit, relation)
	if status == landed.Landed && relation == landed.Copied {
		if reverted, err := combiner.Reverted(ctx, l.onto.Commit, l.tip); reverted || err != nil {
			return landed.Pending, err
		}
	}
	return status, err
}

func (l *landing) message(ctx context.Context, combiner git.Combiner) (string, error) {
	if l.opts.Message != "" {
		return strings.TrimSpace(l.opts.Message) + "\n", nil
	}
	if l.opts.Method == ByMerge {
		return fmt.Sprintf("Merge branch '%s' into %s\n", l.issue.Branch, l.branch), nil
	}
	messages, err := combiner.Messages(ctx, l.onto.Commit, l.tip)
	return cmp.Or(messages, l.issue.Branch+"\n"), err
}

func (l *landing) explain(err error) error {
	catchUp, again := "merge", "iw merge "+run.Quote(l.issue.Key)
	if l.opts.Method == ByRebase {
		catchUp = "rebase"
	}
	if l.opts.Method != ByMerge {
		again += " --" + string(l.opts.Method)
	}
	next := fmt.Sprintf("  cd %s\n  git %s %s\n  # resolve any conflict, then: git add FILE; git %[2]s --continue\n  %[4]s",
		run.Quote(l.issue.Dir), catchUp, run.Quote(l.onto.name()), again)
	if conflict, ok := errors.AsType[*git.Conflict](err); ok {
		return fault.New(codeMergeConflict, "'%s' conflicts with %s in %s. Nothing was changed", l.issue.Branch, l.onto.name(), some(conflict.Files)).
			WithHint("Resolve it in the worktree:\n%s", next)
	}
	if errors.Is(err, git.ErrNoMergeTree) {
		return fault.New("git_too_old", "%s has moved on, and git before 2.38 cannot merge outside a checkout", l.onto.name()).
			WithHint("Catch up in the worktree first:\n%s", next)
	}
	if run.ExitCode(err) > 0 && fault.From(err).Hint == "" {
		return fault.New(fault.Failed, "Cannot land '%s' on %s. Nothing was changed: %w", l.issue.Branch, l.branch, err).
			WithHint("Fix what git reports, then run: %s", again)
	}
	return err
}

// words is the landing as a step of a plan.
func (l *landing) words() string {
	switch l.result {
	case l.was:
		return fmt.Sprintf("leave %s as it is, since '%s' has landed already", l.branch, l.issue.Branch)
	case l.tip:
		return fmt.Sprintf("fast-forward %s to '%s'", l.branch, l.issue.Branch)
	}
	return fmt.Sprintf("%s '%s' onto %s", l.opts.Method, l.issue.Branch, l.branch)
}
