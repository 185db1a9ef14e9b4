package hosting

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/project"
)

// search is where to look for an issue's pull request.
type search struct {
	issue *project.Checkout
	tip   string
	// number is set for an issue that was started from a pull request. Any other has names:
	// those under which it may have been pushed, its branch's present one first.
	number int
	names  []string
	// cached is what was last known to be its pull request.
	cached cache.Pull
}

func (f *Forge) searchesFor(ctx context.Context, checkouts []*project.Checkout, known cache.Cache) ([]search, error) {
	repo := f.project.Repo
	cfg, err := repo.Config(ctx)
	if err != nil {
		return nil, err
	}
	checkouts = slices.DeleteFunc(slices.Clone(checkouts), func(c *project.Checkout) bool { return c.Branch == "" })
	if len(checkouts) == 0 {
		return nil, nil
	}
	var refs []string
	for _, c := range checkouts {
		refs = append(refs, git.Heads+c.Branch)
		if upstream := cfg.Upstream(c.Branch); f.hasOtherName(upstream, c.Branch) {
			refs = append(refs, upstream.Tracking())
		}
	}
	lineages, err := repo.History().Lineages(ctx, refs)
	if err != nil {
		return nil, err
	}
	var searches []search
	for _, c := range checkouts {
		upstream := cfg.Upstream(c.Branch)
		s := search{issue: c, number: key.PullNumber(upstream.Ref), cached: known.Pulls[c.Branch]}
		if s.tip, err = repo.Tip(ctx, git.Heads+c.Branch); err != nil {
			return nil, err
		}
		if s.number == 0 {
			others, err := f.otherNames(ctx, c.Branch, upstream, lineages)
			if err != nil {
				return nil, err
			}
			s.names = append([]string{c.Branch}, others...)
		}
		for _, name := range s.names {
			if s.cached.Number == 0 {
				s.cached = known.Pulls[name]
			}
		}
		searches = append(searches, s)
	}
	return searches, nil
}

// hasOtherName reports whether a branch follows one of another name on the remote that takes pushes.
func (f *Forge) hasOtherName(upstream git.Upstream, branch string) bool {
	return upstream.Remote == f.Remotes.Push && strings.HasPrefix(upstream.Ref, git.Heads) && upstream.Ref != git.Heads+branch
}

// otherNames are a branch's former names, and the one to which 'git push -u REMOTE HEAD:NAME' has sent it.
// A name that another branch has now is that one's.
func (f *Forge) otherNames(ctx context.Context, branch string, upstream git.Upstream, lineages map[string]git.Lineage) (names []string, err error) {
	own := lineages[branch]
	candidates := own.FormerNames
	if tracking := git.ShortName(upstream.Tracking()); f.hasOtherName(upstream, branch) && lineages[tracking].Pushed && git.ShortName(own.CreatedFrom) != tracking {
		candidates = append(candidates, git.ShortName(upstream.Ref))
	}
	if len(candidates) == 0 {
		return nil, nil
	}
	lasting, err := f.project.Bases().Lasting(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range candidates {
		taken, err := f.project.Repo.Tip(ctx, git.Heads+name)
		if err != nil {
			return nil, err
		}
		if taken == "" && !slices.Contains(lasting, name) {
			names = append(names, name)
		}
	}
	return names, nil
}

// choose gives the issue's pull request, or none. An open one comes before a finished one, and a later before an earlier.
func (f *Forge) choose(ctx context.Context, s search, byName map[string]forge.PullRequest, known cache.Cache) (Pull, error) {
	if pr := byName[s.issue.Branch]; s.number == 0 && pr.State.Live() {
		return s.pullOf(pr), nil
	}
	var candidates []forge.PullRequest
	for _, name := range s.names {
		if pr, found := byName[name]; found {
			candidates = append(candidates, pr)
		}
	}
	// A search by name misses one that was closed long ago, or whose branch was renamed on the forge.
	number := cmp.Or(s.number, s.cached.Number)
	if number != 0 && !slices.ContainsFunc(candidates, func(pr forge.PullRequest) bool { return pr.Number == number }) {
		pr, err := f.Get(ctx, number)
		if err != nil && !apiclient.IsMissing(err) {
			return Pull{}, err
		}
		if err == nil {
			candidates = append(candidates, pr)
		}
	}
	slices.SortFunc(candidates, func(a, b forge.PullRequest) int { return cmp.Compare(b.Number, a.Number) })
	for _, live := range []bool{true, false} {
		for _, pr := range candidates {
			if pr.State.Live() != live {
				continue
			}
			pull, err := f.withCommits(ctx, s.pullOf(pr), s.tip)
			if err != nil || s.number != 0 {
				return pull, err
			}
			if pull.stored.Shared, err = f.sharedCommit(ctx, s, pull, known.Pushes[pr.Branch].Commit); err != nil || pull.stored.Shared != "" {
				return pull, err
			}
		}
	}
	return Pull{}, nil
}

// pullOf keeps what was cached if that is of the same pull request. The number alone
// does not show that, since the remote may have been changed.
func (s search) pullOf(pr forge.PullRequest) Pull {
	pull := Pull{PullRequest: pr, IsCopy: s.number != 0, localBranch: s.issue.Branch}
	if s.cached.Number == pr.Number && (s.cached.URL == pr.URL || slices.Contains(s.names, pr.Branch)) {
		pull.stored = s.cached
	}
	if pr.Head == s.tip {
		pull.stored.Shared = s.tip
	}
	return pull
}

// withCommits asks once for the commits of a merged pull request, which show whether others have only added to the branch.
func (f *Forge) withCommits(ctx context.Context, pull Pull, tip string) (Pull, error) {
	if pull.State != forge.Merged || pull.Includes(tip) || len(pull.stored.Commits) > 0 {
		return pull, nil
	}
	commits, err := f.Commits(ctx, pull.Number)
	if apiclient.IsRefusal(err) {
		return pull, nil
	}
	pull.stored.Commits = commits
	return pull, err
}

// sharedCommit is a commit of the pull request that is, or once was, the branch's own work. A pull request
// that only has the branch's name shares none, even if the branch has inherited all of it from its base.
func (f *Forge) sharedCommit(ctx context.Context, s search, pull Pull, pushed string) (string, error) {
	history := f.project.Repo.History()
	start := s.issue.Record.BaseCommit
	if start == "" && pull.MergeCommit != "" && pull.MergeCommit != pull.Head && history.HoldsFetched(ctx, s.tip, pull.MergeCommit) {
		start = pull.MergeCommit
	}
	candidates := slices.DeleteFunc([]string{s.tip, pushed}, func(commit string) bool { return !pull.Includes(commit) })
	for _, commit := range append(candidates, pull.stored.Shared, pull.Head, pull.stored.Head) {
		if commit == "" || (start != "" && history.HoldsFetched(ctx, start, commit)) {
			continue
		}
		if commit == s.tip {
			return commit, nil
		}
		if held, err := history.EverHeld(ctx, s.issue.Branch, commit); held || err != nil {
			return commit, err
		}
	}
	return "", nil
}
