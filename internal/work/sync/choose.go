package sync

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/ui"
)

const fetchDeadline = 2 * time.Minute

// choose has a job for each issue, once. That of a name which is not found has failed already.
func (s *session) choose(ctx context.Context, names []string) (jobs []*job, err error) {
	if s.opts.All {
		all, err := s.project.Checkouts(ctx)
		for _, c := range slices.DeleteFunc(all, func(c *project.Checkout) bool { return c.IsMain }) {
			jobs = append(jobs, s.newJob(c))
		}
		if len(jobs) == 0 && err == nil {
			s.caller.Console.Note("No worktrees in %s. 'iw start KEY' makes one", s.project.Name())
		}
		return jobs, err
	}
	chosen := map[string]bool{}
	for _, name := range names {
		c, err := s.project.Find(ctx, name)
		switch {
		case err != nil && name == "":
			return nil, fault.From(err).WithHint("Give a key, or --all for every issue")
		case err != nil:
			jobs = append(jobs, &job{session: s, report: s.project.Failure(name, err), done: make(chan struct{})})
		case !chosen[c.Admin]:
			chosen[c.Admin] = true
			jobs = append(jobs, s.newJob(c))
		}
	}
	return jobs, nil
}

// fetch asks each remote that a base follows once. One that does not answer is a warning.
func (s *session) fetch(ctx context.Context, jobs []*job) error {
	if s.opts.NoFetch || run.Enabled("IW_NO_FETCH") {
		return nil
	}
	byRemote, err := s.followedBranches(ctx, jobs)
	if err != nil {
		return err
	}
	for _, remote := range slices.Sorted(maps.Keys(byRemote)) {
		if s.opts.DryRun {
			s.caller.Console.Say("First iw would fetch %s. This goes by what was last fetched", remote)
			continue
		}
		s.caller.Console.Note("Fetching %s...", remote)
		gone, err := s.project.Repo.Network().FetchAll(ctx, fetchDeadline, remote, byRemote[remote])
		for _, branch := range gone {
			s.caller.Warn("%s has no branch %s", remote, git.ShortName(branch.Ref))
		}
		if err != nil && ctx.Err() == nil {
			s.caller.Warn("Could not fetch %s, so using it as last fetched (%s)", remote, ui.FirstLine(err))
		}
	}
	return ctx.Err()
}

// followedBranches are, by remote, those at the foot of the jobs' stacks.
func (s *session) followedBranches(ctx context.Context, jobs []*job) (map[string][]git.Upstream, error) {
	cfg, err := s.project.Repo.Config(ctx)
	if err != nil {
		return nil, err
	}
	bases := s.project.Bases()
	byRemote := map[string][]git.Upstream{}
	seen := map[string]bool{}
	for _, j := range jobs {
		for c := j.checkout; c != nil && !seen[c.Admin]; {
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
