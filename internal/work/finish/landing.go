package finish

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/store"
	"github.com/iterative-works/iw/internal/ui"
)

// Reasons for which a branch is not merged.
const (
	codeNothingToMerge fault.Code = "nothing_to_merge"
	codeMergeConflict  fault.Code = "merge_conflict"
	codeBaseBusy       fault.Code = "base_busy"
)

// landing puts one branch on its base. The result is made of objects alone, and
// the base then moves to it in one step, so nothing is ever half merged.
type landing struct {
	project  *project.Project
	checkout *project.Checkout
	opts     MergeOptions
	config   git.Config
	// tip is the commit that lands.
	tip string

	// branch is the local base. Its head is at oldHead, which is empty if it does not exist yet.
	branch, oldHead string
	// onto is what tip is combined with: the branch, or its upstream if that is ahead.
	onto   project.Base
	result string
	// baseCheckout is the folder whose files must follow the branch, or empty.
	baseCheckout string
	// done is set once the base has the work.
	done bool
}

// inspectLanding tries the merge out without writing to the repository, or refuses it.
func inspectLanding(ctx context.Context, p *project.Project, c *project.Checkout, opts MergeOptions) (l *landing, err error) {
	l = &landing{project: p, checkout: c, opts: opts}
	if l.config, err = p.Repo.Config(ctx); err != nil {
		return nil, err
	}
	if l.tip, err = p.Repo.Tip(ctx, git.Heads+c.Branch); err != nil {
		return nil, err
	}
	if err := l.findTarget(ctx); err != nil {
		return nil, err
	}
	trial, discard, err := p.Repo.Trial(l.combiner())
	if err != nil {
		return nil, err
	}
	defer discard()
	return l, l.prepare(ctx, trial)
}

// line is the landing as a step of a plan.
func (l *landing) line() string {
	switch l.result {
	case l.oldHead:
		return fmt.Sprintf("leave %s as it is, since '%s' has landed already", l.branch, l.checkout.Branch)
	case l.tip:
		return fmt.Sprintf("fast-forward %s to '%s'", l.branch, l.checkout.Branch)
	}
	return fmt.Sprintf("%s '%s' onto %s", l.opts.Method, l.checkout.Branch, l.branch)
}

// land combines for real, with the base as it is now: another merge may have moved it.
func (l *landing) land(ctx context.Context, console *ui.Console) error {
	lock, err := store.Acquire(ctx, filepath.Join(l.project.Repo.StateDir(), "merge.lock"))
	if err != nil {
		return err
	}
	defer lock.Release()
	if err := l.findTarget(ctx); err != nil {
		return err
	}
	if err := l.prepare(ctx, l.combiner()); err != nil {
		return err
	}
	if l.result == l.oldHead {
		l.done = true
		console.Say("'%s' has landed on %s already", l.checkout.Branch, l.branch)
		return nil
	}
	if err := l.advance(ctx, lock); err != nil {
		return err
	}
	l.done = true
	console.Say("Landed '%s' on %s, which is now at %.12s. Nothing was pushed", l.checkout.Branch, l.branch, l.result)
	return nil
}

func (l *landing) combiner() git.Combiner {
	rules := l.config.MergeRules(l.branch)
	return git.Combiner{Dir: l.checkout.Dir, Sign: rules.Sign, Encoding: rules.Encoding}
}

// prepare makes the result, and checks that the base can move to it.
func (l *landing) prepare(ctx context.Context, combiner git.Combiner) (err error) {
	if l.result, err = l.combine(ctx, combiner); err != nil {
		return l.explain(err)
	}
	if l.result != l.oldHead {
		l.baseCheckout, err = l.findBaseCheckout(ctx)
	}
	return err
}

func (l *landing) findTarget(ctx context.Context) error {
	c := l.checkout
	base, err := l.project.Bases().Of(ctx, c)
	if err != nil {
		return err
	}
	l.branch = l.config.LocalBranch(base.Ref)
	if l.branch == "" || l.branch == c.Branch {
		return fault.New(project.CodeBadBase, "%s has no branch to land on: its base is '%s'", c.Key, base.Name()).
			WithHint("Check out the branch that you want, and run: git merge %s", run.Quote(c.Branch))
	}
	if l.oldHead, err = l.project.Repo.Tip(ctx, git.Heads+l.branch); err != nil {
		return err
	}
	l.onto = base
	if l.oldHead == "" || l.oldHead == base.Commit {
		return nil
	}
	if behind, err := git.IsAncestor(ctx, c.Dir, l.oldHead, base.Commit); err != nil || behind {
		return err
	}
	l.onto = project.Base{Ref: git.Heads + l.branch, Commit: l.oldHead}
	return l.checkCopiesOwnCommits(ctx, base)
}

// checkCopiesOwnCommits refuses a squash or a rebase that would pass commits of the
// remote's base off as the branch's, because the local base lacks them.
func (l *landing) checkCopiesOwnCommits(ctx context.Context, remote project.Base) error {
	if l.opts.Method == project.ByMerge {
		return nil
	}
	fork, _ := git.MergeBase(ctx, l.checkout.Dir, l.tip, remote.Commit)
	if fork == "" {
		return nil
	}
	if has, err := git.IsAncestor(ctx, l.checkout.Dir, fork, l.oldHead); err != nil || has {
		return err
	}
	return fault.New(project.CodeBadBase, "%s has diverged from %s, and lacks commits that '%s' builds on", l.branch, remote.Name(), l.checkout.Branch).
		WithHint("Bring %s up to date first, with 'git pull' in its checkout", l.branch)
}

// findBaseCheckout refuses a checkout of the base that cannot follow it now.
func (l *landing) findBaseCheckout(ctx context.Context) (string, error) {
	all, err := l.project.Checkouts(ctx)
	if err != nil {
		return "", err
	}
	holder, held := l.project.HolderOf(ctx, all, l.branch)
	switch {
	case !held || holder.Missing && !holder.Locked:
		return "", nil
	case holder.Missing:
		// Once its disk is back, its files would look like a revert of the merge.
		return "", fault.New(codeBaseBusy, "%s is checked out in %s, which is locked and not there. Nothing was changed", l.branch, holder.Dir).
			WithHint("Bring that folder back or, if it is gone for good, run: git worktree unlock %s", run.Quote(holder.Dir))
	case holder.Operation() != "":
		return "", fault.New(codeBaseBusy, "%s has a %s in progress in %s. Nothing was changed", l.branch, holder.Operation(), holder.Dir).
			WithHint("Finish or abort that first; 'git -C %s status' says how", run.Quote(holder.Dir))
	}
	return holder.Dir, nil
}

// advance hands the lock to git, so that the next merge waits for it even if iw is killed.
func (l *landing) advance(ctx context.Context, lock *store.Lock) error {
	advance := git.Advance{Branch: l.branch, From: l.oldHead, To: l.result, Reason: "iw merge " + l.checkout.Key, Checkout: l.baseCheckout}
	err := l.project.Repo.Advance(ctx, advance, lock.File())
	switch {
	case err == nil:
		return nil
	case l.baseCheckout != "":
		return fault.New(codeBaseBusy, "Cannot move %s, which is checked out in %s: %w", l.branch, l.baseCheckout, err).
			WithHint("Put that right there, then merge again. '%s' and its worktree are as they were", l.checkout.Branch)
	}
	return fault.New(codeBaseBusy, "Cannot move %s: %w", l.branch, err).WithHint("Merge again")
}
