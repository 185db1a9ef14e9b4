package driver

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/store"
)

type locksIn string

func (dir locksIn) path(key string) string { return filepath.Join(string(dir), key) }

func (dir locksIn) LockKey(ctx context.Context, key string) (*store.Lock, error) {
	return store.Acquire(ctx, dir.path(key))
}

// recorder makes steps that note their name, and whether the lock was held.
type recorder struct {
	locks locksIn
	done  []string
}

func (r *recorder) note(name string) {
	if !store.Held(r.locks.path("K")) {
		name += " unlocked"
	}
	r.done = append(r.done, name)
}

func (r *recorder) step(name string) (steps plan.Plan) {
	steps.AddLines(func(context.Context) error {
		r.note(name)
		return nil
	}, name)
	return steps
}

func (r *recorder) operation(killed bool) Operation {
	return Operation{
		Key: "K",
		Recover: func(context.Context) (plan.Plan, error) {
			if killed {
				return r.step("recover"), nil
			}
			return nil, nil
		},
		Plan: func(ctx context.Context) (plan.Plan, error) {
			return r.step("act"), Unlocked(ctx, func() error { return r.step("ask").RunUnlessDry(ctx) })
		},
	}
}

func TestOrderOfARun(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		killed, dry   bool
		done, planned []string
	}{
		"plain":                {done: []string{"ask unlocked", "act"}},
		"after a kill":         {killed: true, done: []string{"recover", "ask unlocked", "act"}},
		"dry run":              {dry: true, planned: []string{"ask", "act"}},
		"dry run after a kill": {dry: true, killed: true, planned: []string{"recover", "then look at K again"}},
	} {
		r := &recorder{locks: locksIn(t.TempDir())}
		ctx := t.Context()
		if c.dry {
			ctx = plan.DryRun(ctx)
		}
		planned, err := Run(ctx, r.locks, op.Unattended(), r.operation(c.killed))
		if err != nil || !slices.Equal(r.done, c.done) || !slices.Equal(planned, c.planned) || store.Held(r.locks.path("K")) {
			t.Errorf("%s: it did %q and planned %q: %v", name, r.done, planned, err)
		}
	}
}

func TestAnOperationInsideAnotherSharesItsLock(t *testing.T) {
	t.Parallel()
	r := &recorder{locks: locksIn(t.TempDir())}
	_, err := Run(t.Context(), r.locks, op.Unattended(), Operation{Key: "K", Plan: func(ctx context.Context) (plan.Plan, error) {
		_, err := Run(ctx, r.locks, op.Unattended(), r.operation(false))
		return r.step("go on"), err
	}})
	if err != nil || !slices.Equal(r.done, []string{"ask unlocked", "act", "go on"}) {
		t.Errorf("it did %q: %v", r.done, err)
	}
}

func TestADryRunThatFailsLeavesNoStepsToTheNextIssue(t *testing.T) {
	t.Parallel()
	r := &recorder{locks: locksIn(t.TempDir())}
	ctx := plan.DryRun(t.Context())
	_, failure := Run(ctx, r.locks, op.Unattended(), Operation{Key: "J", Plan: func(ctx context.Context) (plan.Plan, error) {
		return nil, errors.Join(r.step("fetch J").RunUnlessDry(ctx), errors.New("refused"))
	}})
	planned, err := Run(ctx, r.locks, op.Unattended(), r.operation(false))
	if failure == nil || err != nil || !slices.Equal(planned, []string{"ask", "act"}) {
		t.Errorf("after %v it planned %q: %v", failure, planned, err)
	}
}
