package runner

import (
	"context"
	"os"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/history"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/store"
	"github.com/iterative-works/iw/internal/work/driver"
	"github.com/iterative-works/iw/internal/work/issues"
)

const withdrawn = "withdrawn: it was removed during the run"

// Queued is the key of the named issue if a run has yet to start it, and otherwise empty.
func Queued(ctx context.Context, p *project.Project, name string) string {
	if _, err := p.Find(ctx, name); !fault.Is(err, project.CodeNotFound) {
		return ""
	}
	key, err := issues.KeyToStart(ctx, p, name)
	if err != nil || !store.Held(p.RunLockPath(key)) {
		return ""
	}
	if merged, _ := history.Of(p.Repo).Ending(key); merged != nil {
		return ""
	}
	return key
}

// Withdraw is iw rm for an issue that is Queued. It deletes the file of the run's lock, which the run watches.
func Withdraw(ctx context.Context, p *project.Project, caller *op.Caller, key string) (project.Report, error) {
	planned, err := driver.Run(ctx, p, caller, driver.Operation{
		Command: "rm",
		Key:     key,
		Plan: func(context.Context) (steps plan.Plan, err error) {
			steps.Add(func(context.Context) error {
				if err := os.Remove(p.RunLockPath(key)); err != nil {
					return err
				}
				caller.Emit(Withdrawn{Key: key})
				return nil
			}, "take %s out of the queue of iw run", key)
			return steps, nil
		},
	})
	return project.Report{Key: key, Project: p.Name(), Plan: planned}, err
}
