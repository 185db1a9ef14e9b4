package gitea

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/forge"
)

func (f pulls) Checks(ctx context.Context, pr forge.PullRequest) ([]forge.Check, error) {
	if pr.State.Live() {
		return pr.Checks, nil
	}
	return f.statuses(ctx, pr)
}

func (f pulls) statuses(ctx context.Context, pr forge.PullRequest) ([]forge.Check, error) {
	statuses, err := f.client.Numbered(ctx, f.path("commits/%s/status", url.PathEscape(pr.Head)), "statuses", nil)
	return apiclient.Map(statuses, f.checkOf), err
}

// runPages is in the address of each job of Gitea Actions.
const runPages = "/actions/runs/"

func (f pulls) checkOf(status gjson.Result) forge.Check {
	check := forge.Check{
		Name:    apiclient.LineAt(status, "context"),
		Outcome: forge.Failed,
		URL:     apiclient.LineAt(status, "target_url"),
		Summary: apiclient.TextAt(status, "description"),
		Skipped: status.Get("status").String() == "skipped",
		Awaits:  forge.Service,
	}
	switch status.Get("status").String() {
	case "success", "skipped":
		check.Outcome = forge.Passed
	case "pending":
		check.Outcome = forge.Pending
	}
	if strings.HasPrefix(check.URL, "/") {
		check.URL = f.Target.Site.Origin() + check.URL
	}
	if _, job, isAction := strings.Cut(check.URL, runPages); isAction && strings.HasPrefix(check.URL, f.Target.Site.String()+"/") {
		check.Job = job
		check.Awaits = forge.Runner
	}
	return check
}

// withRequired takes Gitea's patterns, in which a star also matches a slash.
func withRequired(checks []forge.Check, patterns []string) []forge.Check {
	flat := strings.NewReplacer("/", "\n").Replace
	matches := func(pattern, name string) bool {
		return pattern == name || doublestar.MatchUnvalidated(flat(pattern), flat(name))
	}
	return forge.WithRequired(checks, patterns, matches)
}

// Log finds a job of Gitea Actions by its page, which is all that a status knows of it. Any
// reader may list a run's jobs, but the number in the page's address need not be the run's
// id. Then only the list of all jobs has it, which Gitea 1.25 gives to the owner alone.
func (f pulls) Log(ctx context.Context, check forge.Check) (string, error) {
	if check.Job == "" {
		return "", nil
	}
	run, _, _ := strings.Cut(check.Job, "/")
	id, err := f.findJob(ctx, f.path("actions/runs/%s/jobs", url.PathEscape(run)), check)
	if id == 0 {
		id, err = f.findJob(ctx, f.path("actions/jobs?status=failure"), check)
	}
	if id == 0 {
		return "", err
	}
	return f.client.Log(ctx, f.path("actions/jobs/%d/logs", id))
}

// findJob gives the id of a check's job in a list, or zero.
func (f pulls) findJob(ctx context.Context, list string, check forge.Check) (int64, error) {
	isJob := func(job gjson.Result) bool {
		return strings.HasSuffix(job.Get("html_url").String(), runPages+check.Job)
	}
	jobs, err := f.client.Numbered(ctx, list, "jobs", func(_ int, jobs []gjson.Result) bool { return slices.ContainsFunc(jobs, isJob) })
	if i := slices.IndexFunc(jobs, isJob); i >= 0 {
		return jobs[i].Get("id").Int(), nil
	}
	return 0, err
}

func (f pulls) HasHadChecks(ctx context.Context) (bool, error) {
	closed, err := f.client.Get(ctx, f.path("pulls?state=closed&page=1&limit=%d", forge.RecentPulls))
	for _, reply := range closed.Array() {
		if checks, err := f.statuses(ctx, pullOf(reply)); len(checks) > 0 || (err != nil && !apiclient.IsRefusal(err)) {
			return len(checks) > 0, err
		}
	}
	return false, err
}
