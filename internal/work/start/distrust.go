package start

import (
	"context"

	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/work/source"
)

// settleTrust asks about a source that has a stranger's code, and sets its Untrusted.
// The plan records the answer for the commits, so that it holds wherever they go.
func (s *starter) settleTrust(ctx context.Context, src *source.Source) (plan.Plan, error) {
	stranger, err := s.strangerIn(ctx, src)
	if err != nil || stranger == (project.Stranger{}) {
		return nil, err
	}
	if stranger.Key != s.issue.Key && !s.opts.Yes {
		s.caller.Emit(DistrustInherited{Key: s.issue.Key, PullRequest: stranger.Key})
	}
	trusted, err := s.launch.ConfirmTrust(ctx, s.issue.Key)
	src.Untrusted = !trusted
	var steps plan.Plan
	steps.AddLines(func(ctx context.Context) error {
		if trusted {
			return s.project.Trust(ctx, src.Commit)
		}
		return s.project.Distrust(ctx, stranger)
	})
	return steps, err
}

// strangerIn is the pull request whose code the new worktree would get, if any.
func (s *starter) strangerIn(ctx context.Context, src *source.Source) (project.Stranger, error) {
	if src.Untrusted {
		return project.Stranger{Key: s.issue.Key, Commit: src.Commit}, nil
	}
	// After a git reset there, the pull request's code is uncommitted work.
	if src.CarryFrom != "" {
		if from, err := s.project.Find(ctx, ""); err == nil && from.Record.Untrusted {
			head, err := s.project.Repo.HeadCommit(ctx, from.Worktree)
			return project.Stranger{Key: from.Key, Commit: head}, err
		}
	}
	if src.Commit == "" { // a dry run has not fetched it
		return project.Stranger{}, nil
	}
	return s.project.StrangerIn(ctx, src.Commit)
}
