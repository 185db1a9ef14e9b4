// Package hosting finds a project's tracker and forge from its configuration and
// its git remotes, connects to them once their hosts are trusted, and keeps the
// cache of what they say.
package hosting

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
)

// Remotes are the git remotes at the two ends of a pull request.
type Remotes struct{ Push, Target string }

// gather reads the configuration and the git remotes. In a fork, pull requests and issues belong to the upstream
// repository.
func gather(ctx context.Context, p *project.Project) (clues, Remotes, error) {
	cfg, err := p.Repo.Config(ctx)
	if err != nil {
		return clues{}, Remotes{}, err
	}
	remotes := Remotes{Push: cfg.PushRemote(), Target: cfg.PushRemote()}
	c := clues{
		tracker: p.Config.Tracker, userTracker: p.Config.UserTracker, forge: p.Config.Forge, userForge: p.Config.UserForge, env: run.Environ(),
		hasProjectFile: slices.ContainsFunc(p.Config.Files, func(file string) bool { return strings.HasSuffix(file, config.ProjectFile) }),
	}
	repoOf := func(remote string) apiclient.Repo {
		written, rewritten := cfg.RemoteAddresses(remote)
		return c.repoAt(written, rewritten, func(alias string) string { return sshHostname(ctx, alias) })
	}
	c.origin = repoOf(remotes.Push)
	for _, name := range []string{"upstream", "origin"} {
		if name == remotes.Push {
			break
		}
		if repo := repoOf(name); repo.Path != "" && repo.Site.Hostname() == c.origin.Site.Hostname() {
			c.upstream = repo
			remotes.Target = name
			break
		}
	}
	return c, remotes, nil
}

// repoAt finds the web address of a git remote, given its address as written and as url.*.insteadOf
// rewrites it. The host of an ssh address may be an alias, or a name that the server has for ssh alone.
func (c clues) repoAt(written, rewritten string, resolve func(alias string) string) apiclient.Repo {
	if repo := apiclient.ParseRemote(written); publicType(repo.Site) != "" {
		return repo
	}
	repo := cmp.Or(apiclient.ParseRemote(rewritten), apiclient.ParseRemote(written))
	overSSH := apiclient.ParseRemote(rewritten).Path != "" && !strings.HasPrefix(rewritten, "http")
	if !overSSH || publicType(repo.Site) != "" {
		return repo
	}
	actual := cmp.Or(apiclient.ParseRemote(resolve(repo.Site.Host)+":"+repo.Path), repo)
	tracker := apiclient.ParseSite(c.tracker.BaseURL)
	switch {
	case publicType(actual.Site) != "":
		return actual
	case c.forge.BaseURL != "":
		repo.Site = apiclient.ParseSite(c.forge.BaseURL)
	case actual.Site.Hostname() == tracker.Hostname() && c.tracker.Type.HasRepositories(), c.trackerHosts(repo.Path):
		repo.Site = tracker
	case !strings.Contains(repo.Site.Host, ".") && repo.Site.Hostname() != tracker.Hostname():
		return actual // a full name is kept, since ssh may reach that server at an address that the web does not
	}
	return repo
}

// trackerHosts reports whether the configuration says that a repository is on the tracker's own server.
func (c clues) trackerHosts(path string) bool {
	site := apiclient.ParseSite(c.tracker.BaseURL)
	if site.Host == "" || publicType(site) != "" || c.forge.Type == "" || c.forge.Type != c.tracker.Type {
		return false
	}
	return c.tracker.Repository == "" || strings.EqualFold(c.tracker.Repository, path)
}

// sshHostname is what the user's ssh configuration makes of a host, or empty. It connects to nothing.
func sshHostname(ctx context.Context, alias string) string {
	out, _ := run.Cmd{Name: "ssh", Args: []string{"-G", "--", alias}, Timeout: 2 * time.Second}.Output(ctx)
	_, rest, _ := strings.Cut(string(out), "\nhostname ")
	hostname, _, _ := strings.Cut(rest, "\n")
	return hostname
}

// Remember changes the project's cache, and drops the entries that have long been out of use. It then updates the
// status shown on each workspace whose pull request has changed.
func Remember(ctx context.Context, p *project.Project, change func(*cache.Cache)) error {
	checkouts, err := p.Checkouts(ctx)
	if err != nil {
		return err
	}
	inUse := map[string]bool{}
	for _, c := range checkouts {
		inUse[c.TrackerKey()] = true
		inUse[c.Branch] = true
	}
	var changed []*project.Checkout
	err = cache.Update(ctx, p.Repo, func(known *cache.Cache) {
		before := maps.Clone(known.Pulls)
		change(known)
		known.Expire(inUse, time.Now())
		changed = slices.DeleteFunc(checkouts, func(c *project.Checkout) bool {
			return known.Pulls[c.Branch].Label() == before[c.Branch].Label()
		})
	})
	for _, c := range changed {
		p.ShowStanding(ctx, c)
	}
	return err
}
