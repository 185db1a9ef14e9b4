package hosting

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/tracker"
)

// titleCache is a tracker that stores the titles of the issues that it gives. An
// answer is good even where it cannot be stored.
type titleCache struct {
	tracker.Tracker
	project *project.Project
}

// Issue stores the title under two keys if they differ, as they do for an issue that has moved to another project.
func (t titleCache) Issue(ctx context.Context, issueKey string) (tracker.Issue, error) {
	issue, err := t.Tracker.Issue(ctx, issueKey)
	if err == nil {
		_ = Remember(ctx, t.project, func(c *cache.Cache) {
			c.Issues[issueKey] = titleOf(issue)
			c.Issues[issue.Key] = titleOf(issue)
		})
	}
	return issue, err
}

func (t titleCache) Mine(ctx context.Context) ([]tracker.Assigned, error) {
	mine, err := t.Tracker.Mine(ctx)
	if err == nil {
		_ = Remember(ctx, t.project, func(c *cache.Cache) {
			for _, issue := range mine {
				c.Issues[issue.Key] = titleOf(issue.Issue)
			}
		})
	}
	return mine, err
}

func titleOf(issue tracker.Issue) cache.Issue {
	return cache.Issue{Title: issue.Title, URL: issue.URL, AsOf: time.Now().UTC()}
}

// TitlesCommand is the hidden command that calls FetchTitles.
const TitlesCommand = "__titles"

// FetchTitlesLater has the missing titles fetched by a process that outlives this
// command. It runs no program unless the project may have a tracker for a key.
func FetchTitlesLater(ctx context.Context, p *project.Project, issueKeys []string) {
	if !mayAskInBackground(p, issueKeys...) {
		return
	}
	if untitled := Untitled(p, issueKeys); len(untitled) > 0 {
		_ = p.RunInBackground(ctx, TitlesCommand, append([]string{"--"}, untitled...)...) // a title is not worth a warning
	}
}

func mayAskInBackground(p *project.Project, issueKeys ...string) bool {
	mayHaveTracker := p.Config.Tracker != (config.Tracker{}) || slices.ContainsFunc(issueKeys, hasPublicPrefix)
	return mayHaveTracker && !run.Enabled("IW_NO_FETCH")
}

// hasPublicPrefix holds for the keys that a project on github.com or gitlab.com has without configuration.
func hasPublicPrefix(issueKey string) bool {
	prefix, _, _ := strings.Cut(issueKey, "-")
	return prefix == kindOf(config.GitHub).prefix || prefix == kindOf(config.GitLab).prefix
}

// Untitled are those of the keys whose title is not cached.
func Untitled(p *project.Project, issueKeys []string) []string {
	known := cache.Read(p.Repo)
	return slices.DeleteFunc(slices.Clone(issueKeys), func(issueKey string) bool {
		_, found := known.Issues[issueKey]
		return found || issueKey == ""
	})
}

// FetchTitles caches the titles of those of the issues that the tracker owns.
func FetchTitles(ctx context.Context, p *project.Project, caller *op.Caller, issueKeys ...string) error {
	t, err := FindTracker(ctx, p)
	if err != nil {
		return err
	}
	asked := map[string]bool{} // attempts share an issue
	for _, issueKey := range issueKeys {
		if asked[issueKey] || !t.Owns(issueKey) {
			continue
		}
		asked[issueKey] = true
		if _, err := t.Fetch(ctx, caller, issueKey); err != nil && !apiclient.IsMissing(err) {
			return err
		}
	}
	return nil
}
