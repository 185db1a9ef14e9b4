// Package hosting finds a project's tracker and forge from its configuration and
// its git remotes, connects to them once their hosts are trusted, and keeps the
// cache of what they say.
package hosting

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
)

// Remotes are the git remotes at the two ends of a pull request.
type Remotes struct{ Push, Target string }

// gather reads the clues. In a fork, pull requests and issues are upstream's.
func gather(ctx context.Context, p *project.Project) (clues, Remotes, error) {
	cfg, err := p.Repo.Config(ctx)
	if err != nil {
		return clues{}, Remotes{}, err
	}
	remotes := Remotes{Push: cfg.PushRemote(), Target: cfg.PushRemote()}
	c := clues{
		tracker: p.Config.Tracker, userTracker: p.Config.UserTracker, forgeType: p.Config.ForgeType,
		origin: repoOf(ctx, cfg, remotes.Push), env: run.Environ(),
		hasProjectFile: slices.ContainsFunc(p.Config.Files, func(file string) bool { return strings.HasSuffix(file, config.ProjectFile) }),
	}
	for _, name := range []string{"upstream", "origin"} {
		if name == remotes.Push {
			break
		}
		if repo := repoOf(ctx, cfg, name); repo.Path != "" && repo.Site.Hostname() == c.origin.Site.Hostname() {
			c.upstream = repo
			remotes.Target = name
			break
		}
	}
	return c, remotes, nil
}

// repoOf sees through the ways of giving github.com and gitlab.com another name.
func repoOf(ctx context.Context, cfg git.Config, remote string) apiclient.Repo {
	written, rewritten := cfg.RemoteAddresses(remote)
	if repo := apiclient.ParseRemote(written); publicType(repo.Site) != "" {
		return repo
	}
	repo := cmp.Or(apiclient.ParseRemote(rewritten), apiclient.ParseRemote(written))
	overSSH := apiclient.ParseRemote(rewritten).Path != "" && !strings.HasPrefix(rewritten, "http")
	if overSSH && publicType(repo.Site) == "" {
		if actual := apiclient.ParseRemote(sshHostname(ctx, repo.Site.Host) + ":" + repo.Path); publicType(actual.Site) != "" {
			return actual
		}
	}
	return repo
}

// sshHostname is what the user's ssh configuration makes of a host, or empty. It connects to nothing.
func sshHostname(ctx context.Context, alias string) string {
	out, _ := run.Cmd{Name: "ssh", Args: []string{"-G", "--", alias}, Timeout: 2 * time.Second}.Output(ctx)
	_, rest, _ := strings.Cut(string(out), "\nhostname ")
	hostname, _, _ := strings.Cut(rest, "\n")
	return hostname
}

// Remember changes the project's cache, and drops from it what is long out of use.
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
	return cache.Update(ctx, p.Repo, func(c *cache.Cache) {
		change(c)
		c.Expire(inUse, time.Now())
	})
}
