package launch

import (
	"context"
	"errors"

	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/ui"
)

// ConfirmTrust settles whether a pull request's code may be run. Without a yes it
// says what the user goes without. A dry run plans for a yes, if there is somebody to ask.
func (l *Launch) ConfirmTrust(ctx context.Context, key string) (bool, error) {
	if l.options.Yes {
		return true, nil
	}
	trusted := l.caller.Interactive() && !l.options.Restoring
	var question plan.Plan
	if trusted {
		question.Add(func(ctx context.Context) (err error) {
			trusted, err = l.caller.Confirm(ctx, TrustPullRequest{Key: key})
			return err
		}, "ask before the rest, since this is a pull request")
	}
	if err := question.RunUnlessDry(ctx); err != nil && !errors.Is(err, ui.ErrNoAnswer) {
		return false, err
	}
	if !trusted {
		l.caller.Warn("%s is a pull request, so it gets no files, hooks, panes or agents. Read it, then run 'iw open %s --yes'", key, key)
	}
	return trusted, nil
}

// planTrust records the user's yes, and gives the worktree the files that its start held back.
func (l *Launch) planTrust(ctx context.Context) (steps plan.Plan, err error) {
	c := l.Checkout
	if c.Record.Untrusted {
		steps, err = l.planPopulate(ctx)
	}
	steps.AddLines(func(ctx context.Context) error {
		head, err := l.project.Repo.HeadCommit(ctx, c.Worktree)
		if err == nil && head != "" {
			err = l.project.Trust(ctx, head)
		}
		if err != nil {
			return err
		}
		return c.Amend(func(record *project.Record) { record.Untrusted = false })
	})
	return steps, err
}

// planDistrust records a stranger's commits that came by another way than iw start.
func (l *Launch) planDistrust(stranger project.Stranger) plan.Plan {
	if stranger == (project.Stranger{}) {
		return nil
	}
	return plan.Plan{{Do: func(ctx context.Context) error { return l.project.Distrust(ctx, stranger) }}}
}

// planUntrusted opens a pull request in which nothing may run.
func (l *Launch) planUntrusted() plan.Plan {
	steps := l.planWorkspace(false)
	if l.options.Prompt != nil {
		steps.AddLines(func(context.Context) error {
			l.caller.Warn("The prompt will not run in %s. Give it again with 'iw open %[1]s --yes'", l.Checkout.Key)
			return nil
		})
	}
	return steps
}
