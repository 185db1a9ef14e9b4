package merge

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/store"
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
	req      Request
	config   git.Config
	// inWorktree has the settings of the worktree.
	inWorktree git.Combiner
	// tip is the commit that lands.
	tip string

	// destination is where the branch belongs, as last seen.
	destination project.EffectiveBase
	target
	// result is what the base moves to.
	result string
	// baseCheckout is the folder whose files must follow the branch, or empty.
	baseCheckout string
	// done is set once the base has the work.
	done bool
}

// target is where a branch lands.
type target struct {
	// branch is the local base. Its head is at oldHead, which is empty if it does not exist yet.
	branch, oldHead string
	// onto is what the tip is combined with: the branch, or its upstream if that is ahead.
	onto project.Base
	// forkPoint is as in project.EffectiveBase.
	forkPoint string
	// parent is the key of the issue whose branch that is, or empty.
	parent string
}

// inspectLanding makes the result, which adds only objects to the repository. A dry run adds and signs nothing.
func inspectLanding(ctx context.Context, p *project.Project, c *project.Checkout, req Request) (l *landing, err error) {
	l = &landing{project: p, checkout: c, req: req}
	if l.config, err = p.Repo.Config(ctx); err != nil {
		return nil, err
	}
	if l.inWorktree, err = p.Repo.Combiner(ctx, c.Worktree); err != nil {
		return nil, err
	}
	if l.tip, err = p.Repo.Tip(ctx, git.Heads+c.Branch); err != nil {
		return nil, err
	}
	if l.target, err = l.findTarget(ctx); err != nil {
		return nil, err
	}
	if !plan.IsDryRun(ctx) {
		return l, l.prepare(ctx, l.combiner())
	}
	trial, discard, err := p.Repo.History().Trial(l.combiner())
	if err != nil {
		return nil, err
	}
	defer discard()
	return l, l.prepare(ctx, trial)
}

// needless reports whether the base has the work already.
func (l *landing) needless() bool { return l.result == l.onto.Commit }

// line is the landing as a step of a plan.
func (l *landing) line() string {
	switch l.result {
	case l.oldHead:
		return fmt.Sprintf("leave %s as it is, since '%s' has landed already", l.branch, l.checkout.Branch)
	case l.tip:
		return fmt.Sprintf("fast-forward %s to '%s'", l.branch, l.checkout.Branch)
	}
	return fmt.Sprintf("%s '%s' onto %s", l.req.Method, l.checkout.Branch, l.branch)
}

// whileLocked calls do under merge.lock. It first looks at the branches again, since a question or a check
// may have taken long.
func (l *landing) whileLocked(ctx context.Context, do func(*store.Lock) error) error {
	lock, err := store.Acquire(ctx, filepath.Join(l.project.Repo.StateDir(), "merge.lock"))
	if err != nil {
		return err
	}
	defer lock.Release()
	if err := l.project.Repo.RecoverAdvance(ctx, l.branch); err != nil {
		return fault.New(codeBaseBusy, "An earlier move of %s is not finished: %w", l.branch, err).WithHint("Nothing is lost. Fix the cause, then merge again")
	}
	if err := l.lookAgain(ctx); err != nil {
		return err
	}
	return do(lock)
}

// land moves the base to the result. Git inherits the lock, so that the next merge waits for it even if iw
// is killed.
func (l *landing) land(ctx context.Context, caller *op.Caller) error {
	return l.whileLocked(ctx, func(lock *store.Lock) error {
		already := l.result == l.oldHead
		if !already {
			if err := l.project.Repo.Advance(ctx, l.advance(), lock.File()); err != nil {
				return l.cannotAdvance(err)
			}
		}
		l.done = true
		caller.Emit(event.Merged{Key: l.checkout.Key, Branch: l.checkout.Branch, Base: l.branch, Commit: l.result, Already: already})
		return nil
	})
}

// rehearse fails where land would, as far as that can be told without moving anything.
func (l *landing) rehearse(ctx context.Context) error {
	return l.whileLocked(ctx, func(*store.Lock) error {
		return l.cannotAdvance(l.project.Repo.CheckAdvance(ctx, l.advance()))
	})
}

// lookAgain refuses anything but what was agreed to and checked. If the base has
// merely moved on, as by another merge, it combines anew.
func (l *landing) lookAgain(ctx context.Context) error {
	c := l.checkout
	tip, err := l.project.Repo.Tip(ctx, git.Heads+c.Branch)
	if err != nil {
		return err
	}
	if tip != l.tip {
		return l.branchMoved()
	}
	now, err := l.findTarget(ctx)
	switch {
	case err != nil:
		return err
	case now.branch != l.branch:
		return l.changed("The base of %s has become %s", c.Key, now.branch)
	case now == l.target:
		return l.findBaseCheckout(ctx)
	}
	wasNeedless := l.needless()
	l.target = now
	if err := l.prepare(ctx, l.combiner()); err != nil {
		return err
	}
	if wasNeedless && !l.needless() { // so no check has run
		return l.changed("%s has lost the work of '%s'", l.branch, c.Branch)
	}
	return nil
}

func (l *landing) branchMoved() error { return l.changed("'%s' has moved", l.checkout.Branch) }

// changed is the error for a branch or a base that has changed since the merge was planned.
func (l *landing) changed(format string, args ...any) error {
	return fault.New(project.CodeBranchMoved, "%s since the merge began. Nothing was changed", fmt.Sprintf(format, args...)).
		WithHint("Run 'iw merge %s' again", run.Quote(l.checkout.Key))
}

// newBase is the local base with the work on it.
func (l *landing) newBase() project.Base {
	return project.Base{Ref: git.Heads + l.branch, Commit: l.result}
}

func (l *landing) combiner() git.Combiner {
	combiner := l.inWorktree
	combiner.Sign = l.config.MergeRules(l.branch).Sign
	combiner.ForkPoint = l.forkPoint
	return combiner
}

// prepare makes the result, and checks that the base can move to it.
func (l *landing) prepare(ctx context.Context, combiner git.Combiner) (err error) {
	if l.result, err = l.combine(ctx, combiner); err != nil {
		return l.explain(err)
	}
	if l.req.Checked != "" && !l.needless() {
		hasBase, err := combiner.IsAncestor(ctx, l.onto.Commit, l.tip)
		if err != nil || !hasBase {
			return cmp.Or(err, l.changed("%s has moved", l.branch))
		}
	}
	return l.findBaseCheckout(ctx)
}

func (l *landing) findTarget(ctx context.Context) (target, error) {
	c := l.checkout
	bases := l.project.Bases()
	base, err := bases.Destination(ctx, c, l.tip)
	if err == nil {
		err = bases.Require(ctx, c, l.tip, base)
	}
	if err != nil {
		return target{}, err
	}
	l.destination = base
	t := target{branch: l.config.LocalBranch(base.Named.Ref), onto: base.Base, forkPoint: base.ForkPoint}
	if t.branch == "" || t.branch == c.Branch {
		return t, fault.New(project.CodeBadBase, "%s has no branch to land on: its base is '%s'", c.Key, base.Name()).
			WithHint("Check out the branch that you want, and run: git merge %s", run.Quote(c.Branch))
	}
	if base.Parent != nil {
		t.parent = base.Parent.Key
	}
	t.oldHead, err = l.project.Repo.Tip(ctx, git.Heads+t.branch)
	if err != nil || t.oldHead == "" || t.oldHead == base.Commit {
		return t, err
	}
	if behind, err := git.IsAncestor(ctx, c.Dir, t.oldHead, base.Commit); err != nil || behind {
		return t, err
	}
	t.onto = project.Base{Ref: git.Heads + t.branch, Commit: t.oldHead}
	return t, l.checkCopiesOwnCommits(ctx, t, base.Base)
}

// checkCopiesOwnCommits refuses a squash or a rebase that would pass commits of the
// remote's base off as the branch's, because the local base lacks them. It also
// refuses to leave out a parent's work that only the remote's base has.
func (l *landing) checkCopiesOwnCommits(ctx context.Context, t target, remote project.Base) error {
	var needed string
	if t.forkPoint != "" {
		needed = remote.Commit
	} else if l.req.Method != project.ByMerge {
		needed, _ = git.MergeBase(ctx, l.checkout.Dir, l.tip, remote.Commit)
	}
	if needed == "" {
		return nil
	}
	if has, err := git.IsAncestor(ctx, l.checkout.Dir, needed, t.oldHead); err != nil || has {
		return err
	}
	return fault.New(project.CodeBadBase, "%s has diverged from %s, and lacks commits that '%s' builds on", t.branch, remote.Name(), l.checkout.Branch).
		WithHint("Bring %s up to date first, with 'git pull' in its checkout", t.branch)
}

// findBaseCheckout refuses a checkout of the base that cannot follow it now.
func (l *landing) findBaseCheckout(ctx context.Context) error {
	l.baseCheckout = ""
	if l.result == l.oldHead {
		return nil
	}
	all, err := l.project.Checkouts(ctx)
	if err != nil {
		return err
	}
	holder, held := l.project.HolderOf(ctx, all, l.branch)
	switch {
	case !held || (holder.Missing && !holder.Locked):
		return nil
	case holder.Missing:
		// Once its disk is back, its files would look like a revert of the merge.
		return fault.New(codeBaseBusy, "%s is checked out in %s, which is locked and not there. Nothing was changed", l.branch, holder.Dir).
			WithHint("Bring that folder back or, if it is gone for good, run: git worktree unlock %s", run.Quote(holder.Dir))
	case holder.Operation() != "":
		return fault.New(codeBaseBusy, "%s has a %s in progress in %s. Nothing was changed", l.branch, holder.Operation(), holder.Dir).
			WithHint("Finish or abort that first; 'git -C %s status' says how", run.Quote(holder.Dir))
	}
	l.baseCheckout = holder.Dir
	return nil
}

func (l *landing) advance() git.Advance {
	return git.Advance{Branch: l.branch, From: l.oldHead, To: l.result, Reason: "iw merge " + l.checkout.Key, Checkout: l.baseCheckout}
}

func (l *landing) cannotAdvance(err error) error {
	switch {
	case err == nil:
		return nil
	case l.baseCheckout != "":
		return fault.New(codeBaseBusy, "Cannot move %s, which is checked out in %s: %w", l.branch, l.baseCheckout, err).
			WithHint("Fix the cause there, then merge again. '%s' and its worktree are as they were", l.checkout.Branch)
	}
	return fault.New(codeBaseBusy, "Cannot move %s: %w", l.branch, err).WithHint("Merge again")
}
