package hosting

import (
	"context"
	"slices"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/consent"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/project"
)

// Consent is the project's gate, which also guards the servers that would get a token.
func Consent(ctx context.Context, p *project.Project, caller *op.Caller) (consent.Gate, error) {
	c, _, err := gather(ctx, p)
	gate := p.Consent(caller)
	gate.Derived = c.foreignServers()
	return gate, err
}

// requireTrust lets a token go to a location that the user has named, or agrees to now.
func (c clues) requireTrust(ctx context.Context, p *project.Project, caller *op.Caller, location Location) error {
	if c.isUsersOwn(location) {
		return nil
	}
	if plan.IsDryRun(ctx) { // which would go on as after a yes, and send the token
		caller = op.Unattended()
	}
	gate := p.Consent(caller)
	gate.Derived = c.foreignServers()
	return gate.Require(ctx, config.Scope(tokenKey(location.Type)))
}

// tokenKey is part of the stored consent. It has the type, which decides whose token is sent.
func tokenKey(t config.TrackerType) string { return "send-token-to." + string(t) }

// foreignServers are those of the tracker and the forge that only the project or its remote names.
func (c clues) foreignServers() []config.Setting {
	var locations []Location
	if location, err := c.locateTracker(); err == nil {
		locations = append(locations, location)
	}
	if location, _, err := c.locateForge(); err == nil {
		locations = append(locations, location)
	}
	var settings []config.Setting
	for _, location := range slices.DeleteFunc(locations, c.isUsersOwn) {
		name := tokenKey(location.Type)
		origin := location.Site.Origin()
		if len(settings) == 0 || settings[0].Key != name {
			settings = append(settings, config.Setting{Key: name, Values: []string{origin}})
		} else if settings[0].Values[0] != origin {
			settings[0].Values = append(settings[0].Values, origin)
		}
	}
	return settings
}

// isUsersOwn holds for the service's public server, and for one that the user's own
// file or environment names.
func (c clues) isUsersOwn(location Location) bool {
	kind := kindOf(location.Type)
	own := []apiclient.Site{kind.public, c.siteInEnv(kind)}
	if location.Type == c.userForge.Type {
		own = append(own, apiclient.ParseSite(c.userForge.BaseURL))
	}
	if c.userTracker.Type == "" || c.userTracker.Type == location.Type {
		own = append(own, apiclient.ParseSite(c.userTracker.BaseURL))
	}
	return slices.ContainsFunc(own, func(site apiclient.Site) bool { return site.Origin() == location.Site.Origin() })
}
