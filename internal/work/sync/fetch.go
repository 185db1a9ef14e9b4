package sync

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/internal/work/driver"
)

const fetchDeadline = 2 * time.Minute

// Fetch asks each remote that a base of the issues follows, once. In a dry run it gives the lines of its plan.
func (r *Run) Fetch(ctx context.Context, issues []*project.Checkout, req Request) (planned []string, err error) {
	if req.NoFetch {
		return nil, nil
	}
	return driver.Run(ctx, r.project, r.caller, driver.Operation{
		Command: "fetch",
		Plan:    func(ctx context.Context) (plan.Plan, error) { return r.planFetch(ctx, issues, req) },
	})
}

func (r *Run) planFetch(ctx context.Context, issues []*project.Checkout, req Request) (steps plan.Plan, err error) {
	var byRemote map[string][]git.Upstream
	if !run.Enabled("IW_NO_FETCH") {
		byRemote, err = r.followedBranches(ctx, issues)
	}
	for _, remote := range slices.Sorted(maps.Keys(byRemote)) {
		steps.Add(func(ctx context.Context) error { return r.fetch(ctx, remote, byRemote[remote], req) }, "fetch %s", remote)
	}
	steps.AddLines(r.refreshPulls)
	return steps, err
}

func (r *Run) fetch(ctx context.Context, remote string, wanted []git.Upstream, req Request) error {
	r.caller.Emit(Fetching{Remote: remote})
	gone, err := r.project.Repo.Network().FetchAll(ctx, fetchDeadline, remote, wanted)
	for _, branch := range gone {
		r.caller.Warn("%s has no branch %s", remote, git.ShortName(branch.Ref))
	}
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	if req.MustFetch {
		return fault.New(CodeFetchFailed, "Cannot fetch %s: %w", remote, err).WithHint("Check the network and your access, then try again")
	}
	r.caller.Warn("Could not fetch %s, so iw uses it as it was last fetched (%s)", remote, ui.FirstLine(err))
	return nil
}

// refreshPulls renews what list and prune know of pull requests. A sync needs none of it.
func (r *Run) refreshPulls(ctx context.Context) error {
	if err := hosting.RefreshInPassing(ctx, r.project, 0); err != nil && ctx.Err() == nil {
		r.caller.Warn("The pull requests were not refreshed (%s)", ui.FirstLine(err))
	}
	return ctx.Err()
}

// followedBranches gives, for each remote, the branches to fetch: the base at the bottom of each issue's stack.
func (r *Run) followedBranches(ctx context.Context, issues []*project.Checkout) (map[string][]git.Upstream, error) {
	cfg, err := r.project.Repo.Config(ctx)
	if err != nil {
		return nil, err
	}
	bases := r.project.Bases()
	byRemote := map[string][]git.Upstream{}
	seen := map[string]bool{}
	for _, issue := range issues {
		for c := issue; c != nil && !seen[c.Admin]; {
			seen[c.Admin] = true
			choices, err := bases.Choices(ctx, c)
			if err != nil {
				return nil, err
			}
			c = choices.Parent
			branch, onRemote := cfg.RemoteBranch(cmp.Or(choices.Upstream.Ref, choices.Named.Ref))
			if local := cfg.LocalBranch(choices.Named.Ref); !onRemote && c == nil && local != "" {
				// It has never been fetched. Only a branch with an upstream is sure to be there.
				branch = git.Upstream{Remote: cfg.RemoteCopy(local).Remote, Ref: cfg.Upstream(local).Ref}
			}
			if branch.Remote != "" && !slices.Contains(byRemote[branch.Remote], branch) {
				byRemote[branch.Remote] = append(byRemote[branch.Remote], branch)
			}
		}
	}
	return byRemote, nil
}
