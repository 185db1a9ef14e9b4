package github

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/forge"
)

// hidesChecks reports whether a reply lacks checks, given the paths that the login was
// denied. A fine-grained token may not read the check runs of a private repository.
func hidesChecks(denied []string) bool {
	return slices.ContainsFunc(denied, func(path string) bool { return strings.Contains(path, ".commits") })
}

// checksFromOutside pieces a commit's checks together without its check runs: from its
// statuses, its workflow runs, and GitHub's sum of all. Every one of them counts as required.
func (f pulls) checksFromOutside(ctx context.Context, pr forge.PullRequest, commit gjson.Result) ([]forge.Check, error) {
	checks, err := f.checksOfActions(ctx, pr)
	if err != nil && !apiclient.IsRefusal(err) {
		return nil, err
	}
	for _, node := range commit.Get("statusCheckRollup.contexts.nodes.#(context)#").Array() {
		checks = append(checks, checkOf(pr, node))
	}
	hidden := forge.Check{Name: "checks that your login may not read", URL: pr.URL + "/checks", Outcome: forge.Pending}
	sum := commit.Get("statusCheckRollup.state")
	switch {
	case sum.Exists():
		hidden.Outcome = outcomeOf(sum.String())
	case err != nil:
		hidden.Awaits = forge.Person
		hidden.Summary = "Let the token read Actions and commit statuses"
	default:
		return checks, nil
	}
	// Where Actions cannot be read either, the sum is all that stands for the workflows.
	if err != nil || forge.Overall(append(slices.Clone(checks), hidden)) != forge.Overall(checks) {
		checks = append(checks, hidden)
	}
	return checks, nil
}

// checksOfActions has one check for each workflow, but the jobs of one that has failed.
func (f pulls) checksOfActions(ctx context.Context, pr forge.PullRequest) (checks []forge.Check, err error) {
	reply, err := f.client.Get(ctx, fmt.Sprintf("repos/%s/actions/runs?per_page=100&head_sha=%s", pr.Repo, pr.Head))
	if err != nil {
		return nil, err
	}
	upper := func(item gjson.Result, field string) string { return strings.ToUpper(item.Get(field).String()) }
	runs := apiclient.Map(reply.Get("workflow_runs").Array(), func(run gjson.Result) workflowRun {
		return workflowRun{
			id: run.Get("id").Int(), workflow: run.Get("workflow_id").Int(), event: run.Get("event").String(),
			name: apiclient.LineAt(run, "name"), url: apiclient.LineAt(run, "html_url"),
			status: upper(run, "status"), conclusion: upper(run, "conclusion"),
		}
	})
	for _, run := range latestRuns(runs) {
		if !run.checksCommit() {
			continue
		}
		if run.check().Outcome != forge.Failed {
			checks = append(checks, run.check())
			continue
		}
		reply, err := f.client.Get(ctx, fmt.Sprintf("repos/%s/actions/runs/%d/jobs?per_page=100", pr.Repo, run.id))
		if err != nil {
			return nil, err
		}
		jobs := apiclient.Map(reply.Get("jobs").Array(), func(job gjson.Result) forge.Check {
			return forge.Check{
				Name: apiclient.LineAt(job, "name"), Outcome: outcomeOf(upper(job, "conclusion")),
				URL: apiclient.LineAt(job, "html_url"), Job: logOfJob(pr, job.Get("id").Int()),
			}
		})
		checks = append(checks, run.withOwnState(jobs)...)
	}
	return checks, nil
}
