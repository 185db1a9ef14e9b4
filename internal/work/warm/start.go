package warm

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/copyfiles"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/spare"
)

// slowCheckout is how long a checkout must take before iw suggests spares.
var slowCheckout = 2 * time.Second

// Supply is one start's use of the spares.
type Supply struct {
	Project  *project.Project
	Caller   *op.Caller
	Worktree *project.NewWorktree
	NoHooks  bool
}

// allowed reports whether this start may use or refill spares. It may not for an untrusted pull request,
// nor with --no-hooks if there is a hooks.warm.
func (s Supply) allowed() bool {
	return !s.Worktree.Untrusted && (!s.NoHooks || len(s.Project.Config.Hooks.Warm) == 0)
}

// Checkout fills the registered worktree from a spare, or else calls fresh. git
// inherits hold, a lock's file.
//
// For a spare, checkedOut is a time before its files were written. Copied files must be no newer than
// that, as in a fresh checkout, or a copied build product would look up to date with these sources. If
// hooks.warm has run, checkedOut is zero, since a copied .env must be newer than what the hook has built.
func (s Supply) Checkout(ctx context.Context, hold *os.File, fresh func() error) (checkedOut time.Time, err error) {
	wanted := s.Project.Config.Worktree.Spares > 0
	if wanted && s.allowed() {
		checkedOut, err := s.take(ctx, hold)
		if len(s.Project.Config.Hooks.Warm) > 0 {
			checkedOut = time.Time{}
		}
		if !errors.Is(err, spare.ErrNone) || ctx.Err() != nil {
			return checkedOut, err
		}
		s.explain(err)
	}
	began := time.Now()
	err = fresh()
	if took := time.Since(began); err == nil && took >= slowCheckout && !wanted {
		s.suggest(ctx, took)
	}
	return time.Time{}, err
}

func (s Supply) take(ctx context.Context, hold *os.File) (time.Time, error) {
	cfg := s.Project.Config
	// A branch that existed may have moved since the start was planned.
	commit, err := s.Project.Repo.Tip(ctx, git.Heads+s.Worktree.Branch)
	if err != nil {
		return time.Time{}, err
	}
	return poolOf(s.Project).Take(ctx, spare.Order{
		Recipe: spare.Recipe{Commit: commit, Warm: cfg.Hooks.Warm},
		Into:   git.At(s.Worktree.Dir),
		Hold:   hold,
		Copied: func(ctx context.Context) ([]string, error) {
			files, err := copyfiles.Plan(ctx, copyfiles.Options{From: s.Project.Repo.Main, To: s.Worktree.Dir, Copy: cfg.Worktree.Copy, Link: cfg.Worktree.Link})
			return append(files.Copied, files.Linked...), err
		},
	})
}

// explain says why there was no spare, unless the pool had merely none for this commit.
func (s Supply) explain(err error) {
	if refused, ok := errors.AsType[*spare.Refusal](err); ok {
		s.Caller.Emit(SpareRefused{Cause: refused.Cause})
		return
	}
	if notes, _, _ := poolOf(s.Project).Notes().Read(); notes.Failure != "" {
		s.Caller.Warn("No spare is ready, and 'iw warm' shows why. The last refill said: %s", notes.Failure)
	}
}

// suggest mentions spares, once for a repository.
func (s Supply) suggest(ctx context.Context, took time.Duration) {
	var already bool
	err := poolOf(s.Project).Notes().Update(ctx, func(notes *spare.Notes) error {
		already = notes.Suggested
		notes.Suggested = true
		return nil
	})
	if err == nil && !already {
		s.Caller.Emit(SlowCheckout{Took: took, NeedsConsent: s.Project.Config.Withholds(config.ScopeSpares)})
	}
}

// PlanRefill also deletes the spares of a setting that has been switched off.
func (s Supply) PlanRefill() plan.Plan {
	var steps plan.Plan
	cfg := s.Project.Config
	if !s.allowed() || (cfg.Worktree.Spares == 0 && len(spare.Pool{Repo: s.Project.Repo}.All()) == 0) {
		return nil
	}
	steps.Add(func(ctx context.Context) error {
		refillLater(ctx, s.Project)
		return nil
	}, "bring the spare checkouts to %d, in the background", cfg.Worktree.Spares)
	return steps
}
