package runner

import (
	"context"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/work/start"
	"github.com/iterative-works/iw/internal/work/sync"
)

// start launches no agent. The task is a message like any other, so that a kill cannot repeat it.
func (s stepper) start(ctx context.Context) error {
	if _, err := s.project.Find(ctx, s.state.Key); err == nil && !paths.Exists(s.project.StartJournal(s.state.Key).Path) {
		return nil // the user has started it while it was in the queue
	}
	if err := s.fetchBase(ctx); err != nil {
		return err
	}
	opts := start.Options{NoFocus: true, Base: s.base, KeepBase: true}
	issue, err := start.Resolve(ctx, s.project, s.caller, s.state.Key, opts)
	if err != nil {
		return err
	}
	_, err = start.Start(ctx, s.project, s.caller, issue, opts)
	return err
}

// fetchBase must succeed. A start only warns if it cannot fetch, and the branch might then lack its blockers' work.
func (s stepper) fetchBase(ctx context.Context) error {
	if s.forge == nil {
		return nil
	}
	branch, isRemote := strings.CutPrefix(s.base, s.forge.Remotes.Target+"/")
	if !isRemote {
		return nil
	}
	base := git.Upstream{Remote: s.forge.Remotes.Target, Ref: git.Heads + branch}
	if err := s.project.Repo.Network().Fetch(ctx, fetchDeadline, base, base.Tracking()); err != nil {
		return fault.New(sync.CodeFetchFailed, "Could not fetch %s: %w", s.base, err)
	}
	return nil
}

const fetchDeadline = 5 * time.Minute
