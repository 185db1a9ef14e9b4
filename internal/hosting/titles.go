package hosting

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/apiclient/cache"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
)

// TitlesCommand is the hidden command that calls FetchTitles.
const TitlesCommand = "__titles"

// FetchTitlesLater has the missing titles fetched by a process that outlives this
// command. It runs no program unless the project may have a tracker for a key.
func FetchTitlesLater(ctx context.Context, p *project.Project, issueKeys []string) {
	mayHaveTracker := p.Config.Tracker != (config.Tracker{}) || slices.ContainsFunc(issueKeys, hasPublicPrefix)
	if !mayHaveTracker || run.Enabled("IW_NO_FETCH") {
		return
	}
	untitled := Untitled(p, issueKeys)
	self, err := os.Executable()
	if err != nil || len(untitled) == 0 {
		return
	}
	args := append([]string{TitlesCommand, "--backend", p.Backend.Describe().Name, "-C", p.Repo.Root(), "--"}, untitled...)
	_ = run.Cmd{Name: self, Args: args}.Detach(ctx) // a title is not worth a warning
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
