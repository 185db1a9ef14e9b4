package source

import (
	"context"
	"time"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/ui"
)

const (
	// refreshDeadline is for a fetch that iw can do without, and fetchDeadline
	// for one that it cannot.
	refreshDeadline = 10 * time.Second
	fetchDeadline   = 5 * time.Minute
)

// fromRemote starts at a remote's branch. Offline, it takes the branch as last fetched. Otherwise it plans
// a fetch, and step is that line of the plan.
func (s search) fromRemote(ctx context.Context, from git.Upstream, step string) error {
	last, err := s.repo.Tip(ctx, from.Tracking())
	if err != nil {
		return err
	}
	if !s.online && last == "" {
		return neverFetched(from, "fetching is turned off")
	}
	s.found.startAt(last)
	if s.online {
		s.found.Fetch.AddLines(func(ctx context.Context) error { return s.refresh(ctx, from, last != "") }, step)
	}
	return nil
}

// refresh fetches a branch. If that fails and the branch has been fetched before, it warns and uses the
// old commit.
func (s search) refresh(ctx context.Context, from git.Upstream, fetchedBefore bool) error {
	deadline := fetchDeadline
	if fetchedBefore {
		deadline = refreshDeadline
	}
	err := s.fetchOnce(ctx, from, deadline)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil && !fetchedBefore:
		return neverFetched(from, ui.FirstLine(err))
	case err != nil:
		s.caller.Warn("Could not fetch %s, so iw uses it as it was last fetched (%s)", git.ShortName(from.Tracking()), ui.FirstLine(err))
	}
	commit, err := s.repo.Tip(ctx, from.Tracking())
	s.found.startAt(commit)
	return err
}

func (f *Finder) fetchOnce(ctx context.Context, from git.Upstream, deadline time.Duration) error {
	if err, done := f.fetched[from]; done {
		return err
	}
	f.caller.Emit(Fetching{From: from})
	f.fetched[from] = f.repo.Network().Fetch(ctx, deadline, from, from.Tracking())
	return f.fetched[from]
}

func neverFetched(from git.Upstream, why string) error {
	return fault.New(codeFetchFailed, "%s has never been fetched, and cannot be now (%s)", git.ShortName(from.Tracking()), why).
		WithHint("Check the name and the network, or start from something else with --base")
}
