package hosting

import (
	"cmp"
	"strings"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/tracker"
)

// CodeNoForge is a repository of which iw cannot tell where its pull requests are.
const CodeNoForge fault.Code = "forge_unknown"

// Location is where a tracker or a forge is. Path is empty for a tracker without repositories.
type Location struct {
	Type config.TrackerType
	apiclient.Repo
}

// clues are all that says where a project's services are.
type clues struct {
	tracker, userTracker config.Tracker
	forge, userForge     config.Forge
	// origin is the remote that takes pushes. upstream is zero unless that is a fork of it.
	origin, upstream apiclient.Repo
	env              []string
	hasProjectFile   bool
}

func (c clues) target() apiclient.Repo { return cmp.Or(c.upstream, c.origin) }

// publicType is the service that runs a host for everybody, or empty.
func publicType(site apiclient.Site) config.TrackerType {
	for _, t := range []config.TrackerType{config.GitHub, config.GitLab} {
		if site.Host == kindOf(t).public.Host {
			return t
		}
	}
	return ""
}

// noTracker is the error for a project without a tracker. If there is no config file, it has the words of the
// Scala iw.
func (c clues) noTracker() error {
	if !c.hasProjectFile {
		return fault.New(tracker.CodeNotConfigured, "Configuration file not found. Run 'iw init' first.")
	}
	return fault.New(tracker.CodeNotConfigured, "%s names no tracker", config.ProjectFile).
		WithHint("Add one with 'iw init --force', which keeps the other settings")
}

// locateTracker takes a remote on github.com or gitlab.com for the tracker, if none is configured.
func (c clues) locateTracker() (Location, error) {
	remote := c.target()
	location := Location{Type: cmp.Or(c.tracker.Type, publicType(remote.Site))}
	if location.Type == "" {
		return location, c.noTracker()
	}
	kind := kindOf(location.Type)
	base := apiclient.ParseSite(c.tracker.BaseURL)
	if !c.remoteMayBe(location.Type) {
		remote = apiclient.Repo{}
	}
	location.Site = cmp.Or(base, remote.Site, c.siteInEnv(kind), kind.public)
	if kind.onlyPublic || publicType(location.Site) == location.Type {
		location.Site = kind.public
	}
	if location.Site == (apiclient.Site{}) {
		return location, fault.New(tracker.CodeNotConfigured, "%s base URL not configured. Add 'baseUrl' to tracker section in %s", kind.name, config.ProjectFile)
	}
	if !location.Type.HasRepositories() {
		return location, nil
	}
	location.Path = cmp.Or(c.tracker.Repository, pathOn(location.Site, remote))
	if location.Path == "" {
		return location, fault.New(tracker.CodeNotConfigured, "%s repository not configured. Run 'iw init' first.", kind.name)
	}
	return location, nil
}

// remoteMayBe reports whether the remote's server can be the tracker's. Code that
// lives elsewhere often has its issues on GitHub, so there the repository has to match.
func (c clues) remoteMayBe(t config.TrackerType) bool {
	remote := c.target()
	switch known := cmp.Or(publicType(remote.Site), c.forge.Type); {
	case known != "":
		return known == t
	case t == config.GitHub:
		return c.tracker.Repository == "" || strings.EqualFold(c.tracker.Repository, remote.Path)
	}
	return t.HasRepositories()
}

func (c clues) siteInEnv(k kind) apiclient.Site {
	host := run.Getenv(c.env, k.hostVariable)
	return cmp.Or(apiclient.ParseSite(host), apiclient.ParseSite("https://"+host))
}

// pathOn is a remote's repository on site, or empty if it is on another host or is no such name.
func pathOn(site apiclient.Site, remote apiclient.Repo) string {
	path := strings.TrimPrefix(strings.TrimPrefix("/"+remote.Path, site.Path+"/"), "/")
	if remote.Site.Hostname() != site.Hostname() || config.Check("tracker.repository", path) != nil {
		return ""
	}
	return path
}

// locateForge gives the repository that takes pull requests, and the one that they come from.
func (c clues) locateForge() (target Location, source apiclient.Repo, err error) {
	remote := c.target()
	issues, trackerErr := c.locateTracker()
	trackerIsForge := trackerErr == nil && issues.Type.HasRepositories()
	if remote == (apiclient.Repo{}) && trackerIsForge { // a mirror on disk says nothing
		return issues, issues.Repo, nil
	}
	if remote == (apiclient.Repo{}) {
		return target, source, fault.New(CodeNoForge, "This repository has no remote on a forge").WithHint("Add one with 'git remote add origin URL'")
	}
	target = Location{Type: cmp.Or(publicType(remote.Site), c.forge.Type), Repo: remote}
	switch configured := apiclient.ParseSite(c.forge.BaseURL); {
	case publicType(remote.Site) != "":
		target.Site = kindOf(target.Type).public
	case target.Type != "" && configured.Hostname() == remote.Site.Hostname():
		target.Site = configured
	case trackerIsForge && issues.Site.Hostname() == remote.Site.Hostname() && cmp.Or(target.Type, issues.Type) == issues.Type:
		// tracker.baseUrl knows the scheme, port and path that an ssh address lacks.
		target.Type = issues.Type
		target.Site = issues.Site
	case target.Type == "":
		return target, source, fault.New(CodeNoForge, "iw cannot tell what kind of forge %s is", remote.Site.Host).
			WithHint("Set forge.type to github, gitlab or gitea in %s", config.ProjectFile)
	}
	target.Path = pathOn(target.Site, remote)
	source = apiclient.Repo{Site: target.Site, Path: pathOn(target.Site, c.origin)}
	if target.Path == "" || source.Path == "" {
		return target, source, fault.New(CodeNoForge, "The git remote's address names no repository on %s", target.Site.Host).WithHint("Check 'git remote -v'")
	}
	return target, source, nil
}
