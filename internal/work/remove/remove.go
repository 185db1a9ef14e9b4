// Package remove takes checkouts away: iw rm and iw close, the removal that ends
// a merge or a prune, and the commands and the sweep of the trash.
package remove

import (
	"context"

	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/work/driver"
)

// Options are the flags of iw rm.
type Options struct {
	// Yes answers the question. Force does too, and also removes a worktree that
	// git cannot read.
	Force, Yes                   bool
	DeleteBranch, Purge, NoHooks bool
	// Leave, if set, takes the removal of the workspace that the caller is in.
	Leave *Deferred
	// Answered, if set, says that the question is settled. It is the digest of the work
	// that a purge may destroy.
	Answered string
}

func (o Options) asks() bool { return !o.Force && !o.Yes }

// Target is an issue that may have a worktree, or a removal that was killed, or both.
type Target struct {
	Key string
	// name finds its checkout.
	name string
}

// TargetOf is the target for a checkout that has been found.
func TargetOf(c *project.Checkout) Target { return Target{Key: c.Key, name: c.ExactName()} }

// Checkout finds the target's worktree. Call it once a killed removal has been dealt with.
func (t Target) Checkout(ctx context.Context, p *project.Project) (*project.Checkout, error) {
	c, err := p.Find(ctx, t.name)
	return c, PointToTrash(p, t.name, err)
}

// Find is project.Find for a command that also takes the name of a removal that was killed.
func Find(ctx context.Context, p *project.Project, name string) (Target, error) {
	unfinished, _ := trash.Of(p.Repo).Unfinished()
	if killed := EntriesNamed(p, unfinished, name); len(killed) > 0 {
		return TargetOfEntry(killed[0]), nil
	}
	c, err := p.Find(ctx, name)
	if err != nil {
		return Target{}, PointToTrash(p, name, err)
	}
	return TargetOf(c), nil
}

// Remove moves the target's worktree to the trash, and closes its workspace. If it
// fails, the report shows how far it came.
func Remove(ctx context.Context, p *project.Project, caller *op.Caller, target Target, opts Options) (project.Report, error) {
	r := newRemoval(p, caller, target, opts)
	killed := recovery{project: p, caller: caller, opts: opts}
	planned, err := driver.Run(ctx, p, caller, driver.Operation{
		Command: "rm",
		Key:     target.Key,
		Recover: func(context.Context) (plan.Plan, error) {
			return killed.plan(target.Key, trash.Removing, trash.Restoring, trash.Deleting), nil
		},
		Plan: func(ctx context.Context) (plan.Plan, error) {
			steps, err := r.plan(ctx)
			if r.checkout == nil && killed.finished != nil { // nothing else was left to remove
				r.report = *killed.finished
				return nil, nil
			}
			return steps, err
		},
	})
	if r.purged() {
		forget(ctx, p, caller, r.checkout)
	}
	r.report.Plan = planned
	return r.report, err
}

func (r *removal) plan(ctx context.Context) (plan.Plan, error) {
	if err := r.inspect(ctx); err != nil {
		return nil, err
	}
	unlocked, err := r.requireConsent(ctx)
	if err == nil && unlocked {
		err = r.inspect(ctx)
	}
	if err != nil {
		return nil, err
	}
	steps := r.planQuestion()
	steps.Append(r.deferIfInside(r.planRemoval()))
	return steps, nil
}
