package hosting

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
)

// Forge is a project's forge.
type Forge struct {
	forge.Forge
	Repo    apiclient.Repo
	Remotes Remotes

	project *project.Project
}

// ConnectForge fails if there is no login, or if the host is not trusted and caller cannot ask.
func ConnectForge(ctx context.Context, p *project.Project, caller *op.Caller) (*Forge, error) {
	c, remotes, err := gather(ctx, p)
	if err != nil {
		return nil, err
	}
	target, source, err := c.locateForge()
	if err != nil {
		return nil, err
	}
	pulls, err := kindOf(target.Type).forge(forge.Repos{Target: target.Repo, Source: source}, c.env)
	if err != nil {
		return nil, err
	}
	if err := c.requireTrust(ctx, p, caller, target); err != nil {
		return nil, err
	}
	return &Forge{Forge: pulls, Repo: target.Repo, Remotes: remotes, project: p}, nil
}

// Renew asks for the checkouts' pull requests, caches them, and returns them by branch.
func (f *Forge) Renew(ctx context.Context, checkouts ...*project.Checkout) (map[string]forge.PullRequest, error) {
	cfg, err := f.project.Repo.Config(ctx)
	if err != nil {
		return nil, err
	}
	// numbers has the pull requests that a search by branch may miss: one that was
	// started by its number, and one that has been closed out of the search's reach.
	numbers := map[string]int{}
	var branches []string
	known := cache.Read(f.project.Repo)
	for _, c := range checkouts {
		if number := key.PullNumber(cfg.Upstream(c.Branch).Ref); number > 0 {
			numbers[c.Branch] = number
		} else if c.Branch != "" {
			branches = append(branches, c.Branch)
			numbers[c.Branch] = known.Pulls[c.Branch].Number
		}
	}
	found := map[string]forge.PullRequest{}
	if len(branches) > 0 {
		if found, err = f.Find(ctx, branches); err != nil {
			return nil, err
		}
	}
	for _, branch := range slices.Sorted(maps.Keys(numbers)) {
		if _, done := found[branch]; done || numbers[branch] == 0 {
			continue
		}
		pr, err := f.Get(ctx, numbers[branch])
		if err != nil && !apiclient.IsMissing(err) {
			return nil, err
		}
		// The cached number is another branch's if the remote has been changed since.
		if err == nil && (pr.Branch == branch || !slices.Contains(branches, branch)) {
			found[branch] = pr
		}
	}
	return found, Remember(ctx, f.project, func(c *cache.Cache) {
		for branch := range numbers {
			delete(c.Pulls, branch)
		}
		for branch, pr := range found {
			c.SetPull(branch, pr)
		}
	})
}

// Reread asks again for a branch's pull request, and caches it.
func (f *Forge) Reread(ctx context.Context, branch string, number int) (forge.PullRequest, error) {
	pr, err := f.Get(ctx, number)
	if err != nil {
		return pr, err
	}
	return pr, Remember(ctx, f.project, func(c *cache.Cache) { c.SetPull(branch, pr) })
}

// Refresh renews the cached pull requests of all the project's checkouts.
func Refresh(ctx context.Context, p *project.Project, caller *op.Caller) error {
	return RefreshEvery(ctx, p, caller, 0)
}

// RefreshEvery is Refresh, unless any iw has asked within the interval.
func RefreshEvery(ctx context.Context, p *project.Project, caller *op.Caller, interval time.Duration) error {
	checkouts, err := p.Checkouts(ctx)
	if err != nil || len(checkouts) == 0 {
		return err
	}
	f, err := ConnectForge(ctx, p, caller)
	if err != nil {
		return err
	}
	due := false
	err = cache.Update(ctx, p.Repo, func(c *cache.Cache) {
		due = time.Since(c.Asked).Abs() >= interval
		if due {
			c.Asked = time.Now().UTC()
		}
	})
	if err != nil || !due {
		return err
	}
	_, err = f.Renew(ctx, checkouts...)
	return err
}

// RefreshInPassing is RefreshEvery for a command that is about something else. It
// asks the user nothing, and its failure is nil in a project that has no pull
// request yet, whose user may not want iw to have a login at all.
func RefreshInPassing(ctx context.Context, p *project.Project, interval time.Duration) error {
	if run.Enabled("IW_NO_FETCH") {
		return nil
	}
	err := RefreshEvery(ctx, p, op.Unattended(), interval)
	if err == nil || fault.Is(err, CodeNoForge) || len(cache.Read(p.Repo).Pulls) == 0 {
		return nil
	}
	return err
}
