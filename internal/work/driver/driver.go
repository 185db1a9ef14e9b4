// Package driver runs every operation that changes an issue. It takes the issue's
// lock, finishes what a killed run has left, has the operation make its plan, and
// then runs that plan or, in a dry run, shows it.
package driver

import (
	"context"

	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
)

// Operation is one command on one issue.
type Operation struct {
	// Command is as the user types it, such as "rm" or "pr create".
	Command string
	// Key is empty for an operation on the whole repository, which takes no key's lock.
	Key string
	// Recover gives the steps that finish what killed runs have left. It may be nil.
	Recover func(context.Context) (plan.Plan, error)
	// Plan inspects without writing. It must look at the issue afresh, because
	// another command may have changed that while the driver waited for the lock.
	Plan func(context.Context) (plan.Plan, error)
	// Finish, if set, follows a plan that has run. It gets the plan's error, and gives
	// the operation's. The lock is still held, unless the plan failed inside Unlocked.
	Finish func(context.Context, error) error
}

// Run gives the lines of the plan in a dry run, and otherwise none. A plan that is
// called off is no failure: the operation's result shows how far it came.
func Run(ctx context.Context, locks Locks, caller *op.Caller, o Operation) (planned []string, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if plan.IsDryRun(ctx) {
		return show(ctx, caller, o)
	}
	ctx, release, err := lockKey(ctx, locks, o.Key)
	if err != nil {
		return nil, err
	}
	defer release()
	steps, err := o.planWithRecovery(ctx)
	if err != nil {
		return nil, plan.Failure(err)
	}
	err = steps.Run(ctx)
	if o.Finish != nil {
		err = o.Finish(ctx, err)
	}
	return nil, plan.Failure(err)
}

func show(ctx context.Context, caller *op.Caller, o Operation) ([]string, error) {
	steps, err := o.planWithRecovery(ctx)
	listed := plan.TakeListed(ctx) // after a failure too, or the next issue's plan would show them
	if err != nil {
		return nil, plan.Failure(err)
	}
	lines := append(listed, steps...).Lines()
	caller.Emit(Planned{Command: o.Command, Key: o.Key, Lines: lines})
	return lines, nil
}

// planWithRecovery puts the operation's own plan off until a killed run has been
// finished, since only then can anyone see what is left to do.
func (o Operation) planWithRecovery(ctx context.Context) (plan.Plan, error) {
	if o.Recover == nil {
		return o.Plan(ctx)
	}
	steps, err := o.Recover(ctx)
	if err != nil {
		return nil, err
	}
	if len(steps) == 0 {
		return o.Plan(ctx)
	}
	steps.AddLater(o.Plan, "then look at %s again", o.Key)
	return steps, nil
}
