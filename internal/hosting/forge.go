package hosting

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
)

// Forge is a project's forge.
type Forge struct {
	forge.Forge
	Repo    apiclient.Repo
	Remotes Remotes
	// Grace is how long after a push a check may still appear.
	Grace time.Duration
	// Templates are the files in which the forge looks for the template of a pull request.
	Templates []string

	ci      ciFiles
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
	kind := kindOf(target.Type)
	pulls, err := kind.forge(forge.Repos{Target: target.Repo, Source: source}, c.env)
	if err != nil {
		return nil, err
	}
	if err := c.requireTrust(ctx, p, caller, target); err != nil {
		return nil, err
	}
	return &Forge{Forge: pulls, Repo: target.Repo, Remotes: remotes, Grace: grace(), Templates: kind.templates, ci: kind.ci, project: p}, nil
}

func grace() time.Duration {
	if set, err := time.ParseDuration(os.Getenv("IW_CHECKS_GRACE")); err == nil && set >= 0 {
		return set
	}
	return forge.DefaultGrace
}

// Renew asks for the checkouts' pull requests, caches them, and returns them by local branch. On
// GitHub and GitLab, that is as a rule one request for every forge.BatchSize of them.
func (f *Forge) Renew(ctx context.Context, checkouts ...*project.Checkout) (map[string]Pull, error) {
	known := cache.Read(f.project.Repo)
	searches, err := f.searchesFor(ctx, checkouts, known)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, s := range searches {
		names = append(names, s.names...)
	}
	var byName map[string]forge.PullRequest
	if len(names) > 0 {
		if byName, err = f.Find(ctx, slices.Compact(slices.Sorted(slices.Values(names)))); err != nil {
			return nil, err
		}
	}
	pulls := map[string]Pull{}
	for _, s := range searches {
		pull, err := f.choose(ctx, s, byName, known)
		if err != nil {
			return nil, err
		}
		if pull.Number == 0 {
			continue
		}
		if pulls[pull.localBranch], err = f.judge(ctx, pull, known.Pushes[pull.Branch]); err != nil {
			return nil, err
		}
	}
	return pulls, Remember(ctx, f.project, func(c *cache.Cache) {
		for _, s := range searches {
			if pull, found := pulls[s.issue.Branch]; found {
				pull.storeIn(c)
			} else if c.Pulls[s.issue.Branch].Number == known.Pulls[s.issue.Branch].Number { // unless one was opened meanwhile
				delete(c.Pulls, s.issue.Branch)
			}
		}
	})
}

// Reread asks again for a pull request, and caches it.
func (f *Forge) Reread(ctx context.Context, pull Pull) (Pull, error) {
	pr, err := f.Get(ctx, pull.Number)
	if err != nil {
		return pull, err
	}
	fresh := pull
	fresh.PullRequest = pr
	if fresh, err = f.WithJobs(ctx, fresh); err != nil {
		return pull, err
	}
	return fresh, nil
}

// WithJobs lists the pull request's checks job by job, judges it again, and caches it. Renew may give only their
// overall result.
func (f *Forge) WithJobs(ctx context.Context, pull Pull) (_ Pull, err error) {
	if pull.Checks, err = f.Checks(ctx, pull.PullRequest); err != nil {
		return pull, err
	}
	known := cache.Read(f.project.Repo)
	pull.catchUp(known)
	if pull, err = f.judge(ctx, pull, known.Pushes[pull.Branch]); err != nil {
		return pull, err
	}
	return pull, Remember(ctx, f.project, pull.storeIn)
}

// Record changes what iw remembers having done about a pull request.
func (f *Forge) Record(ctx context.Context, pull *Pull, change func(*cache.Done)) error {
	change(&pull.stored.Done)
	return Remember(ctx, f.project, func(c *cache.Cache) {
		pull.storeIn(c)
		stored := c.Pulls[pull.localBranch]
		change(&stored.Done)
		c.Pulls[pull.localBranch] = stored
	})
}

// ForgetPull is for a new branch, so that it does not get the pull request of an earlier one of its name.
func ForgetPull(ctx context.Context, p *project.Project, branch string) error {
	if _, cached := cache.Read(p.Repo).Pulls[branch]; !cached {
		return nil
	}
	return cache.Update(ctx, p.Repo, func(c *cache.Cache) { delete(c.Pulls, branch) })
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
