package hosting

import (
	"cmp"
	"context"
	"strings"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/tracker"
)

// Tracker is a project's tracker, which has not been asked anything yet.
type Tracker struct {
	Location
	// Prefix makes a key of a number. It may be empty, unless the tracker has repositories.
	Prefix string

	project *project.Project
	clues   clues
}

// FindTracker works out the project's tracker from its configuration and its remotes. It contacts no server.
func FindTracker(ctx context.Context, p *project.Project) (Tracker, error) {
	c, _, err := gather(ctx, p)
	if err != nil {
		return Tracker{}, err
	}
	location, err := c.locateTracker()
	prefix := cmp.Or(c.tracker.TeamPrefix, c.tracker.Team, kindOf(location.Type).prefix)
	return Tracker{Location: location, Prefix: strings.ToUpper(prefix), project: p, clues: c}, err
}

// Connect fails if there is no login, or if the host is not trusted and nobody can be asked.
// The titles that the tracker then gives are cached.
func (t Tracker) Connect(ctx context.Context, caller *op.Caller) (tracker.Tracker, error) {
	team := cmp.Or(t.project.Config.Tracker.Team, t.Prefix)
	if t.Type.HasRepositories() {
		team = t.Prefix
	}
	issues, err := kindOf(t.Type).tracker(t.Repo, team, t.clues.env)
	if err != nil {
		return nil, err
	}
	if err := t.clues.requireTrust(ctx, t.project, caller, t.Location); err != nil {
		return nil, err
	}
	return titleCache{Tracker: issues, project: t.project}, nil
}

// Ready fails if the tracker's program, its token or the trust in its host is missing. It contacts nothing.
func (t Tracker) Ready(ctx context.Context) error {
	if login := kindOf(t.Type).cli; login != nil {
		if err := login(t.Site, t.clues.env).CLI.Installed(); err != nil {
			return err
		}
	}
	_, err := t.Connect(ctx, op.Unattended())
	return err
}

// Owns reports whether a key certainly belongs to this tracker. A tracker that numbers its issues would answer for
// ANY-12 with its own issue 12. So it owns a key with another prefix only if the configuration names the tracker
// and sets no prefix.
func (t Tracker) Owns(issueKey string) bool {
	prefix, _, _ := strings.Cut(issueKey, "-")
	switch {
	case issueKey == "":
		return false
	case strings.EqualFold(prefix, t.Prefix):
		return true
	}
	configured := t.clues.tracker
	anyPrefix := configured.Type != "" && configured.TeamPrefix == "" && configured.Team == ""
	return prefix != "PR" && (anyPrefix || !t.Type.HasRepositories())
}

// SameIssue reports whether a checkout's key and the tracker's stand for one issue.
func (t Tracker) SameIssue(own, issueKey string) bool {
	return own == issueKey || (t.Type.HasRepositories() && t.Owns(own) && tracker.Number(own) == tracker.Number(issueKey))
}

// Closing is the text with which a pull request to repo closes an issue. Trackers
// without repositories read it through their own integration.
func (t Tracker) Closing(issueKey, url string, repo apiclient.Repo) string {
	switch {
	case t.Type.HasRepositories() && t.Same(repo):
		return "Closes #" + tracker.Number(issueKey)
	case t.Type.HasRepositories() && t.Site.Hostname() == repo.Site.Hostname():
		return "Closes " + t.Path + "#" + tracker.Number(issueKey)
	}
	return strings.TrimSpace("Closes " + issueKey + "\n\n" + url)
}

// Fetch asks for an issue, and caches its title.
func (t Tracker) Fetch(ctx context.Context, caller *op.Caller, issueKey string) (tracker.Issue, error) {
	issues, err := t.Connect(ctx, caller)
	if err != nil {
		return tracker.Issue{}, err
	}
	return issues.Issue(ctx, issueKey)
}

// ConnectQuietly is for a command that works without a tracker. It asks the user nothing, and
// gives nil if the key is not a tracker's, or if that has no login or is not trusted.
func ConnectQuietly(ctx context.Context, p *project.Project, issueKey string) tracker.Tracker {
	if issueKey == "" || !mayAskInBackground(p, issueKey) {
		return nil
	}
	t, err := FindTracker(ctx, p)
	if err != nil || !t.Owns(issueKey) {
		return nil
	}
	issues, _ := t.Connect(ctx, op.Unattended())
	return issues
}
