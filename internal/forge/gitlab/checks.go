package gitlab

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/forge"
)

// pipelineOf is the head's pipeline as one check, or none if nothing has run. A merge
// request has a head pipeline only while that belongs to its head.
func pipelineOf(pr forge.PullRequest, status string) []forge.Check {
	if status == "" || status == "SKIPPED" {
		return nil
	}
	pipeline := forge.Check{Name: "pipeline", Outcome: outcomeOf(status), URL: pr.URL + "/pipelines"}
	if status == "MANUAL" {
		pipeline.Awaits = forge.Person
	}
	return []forge.Check{pipeline}
}

const queryChecks = `query Checks($project: ID!, $iid: String!, $after: String) {
  project(fullPath: $project) { mergeRequest(iid: $iid) { headPipeline {
    jobs(retried: false, first: 100, after: $after) {
      nodes { id name status allowFailure webPath project { fullPath } } pageInfo { hasNextPage endCursor }
    }
  } } }
}`

func (f requests) Checks(ctx context.Context, pr forge.PullRequest) ([]forge.Check, error) {
	if len(pr.Checks) == 0 {
		return nil, nil
	}
	pipeline := pr.Checks[0]
	jobs, err := f.client.Nodes(ctx, queryChecks, f.variables(pr.Number), "project.mergeRequest", "headPipeline.jobs")
	if err != nil {
		return nil, err
	}
	var checks []forge.Check
	for _, job := range jobs {
		check := f.checkOf(job)
		if job.Get("status").String() == "MANUAL" {
			if job.Get("allowFailure").Bool() { // nothing waits for it
				continue
			}
			check.Awaits = pipeline.Awaits // a person, once nothing else can run
		}
		checks = append(checks, check)
	}
	// A pipeline can fail, or wait, for a reason that is no job's.
	explains := func(job forge.Check) bool {
		return job.Outcome == forge.Failed || (job.Outcome == pipeline.Outcome && job.Awaits == pipeline.Awaits)
	}
	if !slices.ContainsFunc(checks, explains) {
		checks = append(checks, pipeline)
	}
	return checks, nil
}

func (f requests) checkOf(job gjson.Result) forge.Check {
	check := forge.Check{Name: apiclient.LineAt(job, "name"), Outcome: outcomeOf(job.Get("status").String())}
	if page := apiclient.LineAt(job, "webPath"); page != "" {
		check.URL = f.Target.Site.Origin() + page
	}
	if check.Outcome == forge.Failed && job.Get("allowFailure").Bool() {
		check.Outcome = forge.Passed
		check.Summary = "failed, and is allowed to"
	}
	// An id reads gid://gitlab/Ci::Build/7. Bridges and statuses from outside have no log.
	kind, id := path.Split(job.Get("id").String())
	if number, err := strconv.Atoi(id); err == nil && path.Base(kind) == "Ci::Build" {
		check.Job = fmt.Sprintf("%s/jobs/%d/trace", projectPath(job.Get("project.fullPath").String()), number)
	}
	return check
}

func outcomeOf(status string) forge.Outcome {
	switch status {
	case "SUCCESS", "SKIPPED":
		return forge.Passed
	case "FAILED", "CANCELED":
		return forge.Failed
	}
	return forge.Pending
}

func (f requests) Log(ctx context.Context, check forge.Check) (string, error) {
	if check.Job == "" {
		return "", nil
	}
	return f.client.Log(ctx, check.Job)
}

const queryRecent = `query Recent($project: ID!, $count: Int!) {
  project(fullPath: $project) { mergeRequests(state: merged, sort: CREATED_DESC, first: $count) { nodes { headPipeline { status } } } }
}`

func (f requests) HasHadChecks(ctx context.Context) (bool, error) {
	project, err := f.client.Query(ctx, queryRecent, apiclient.Object{"project": f.Target.Path, "count": forge.RecentPulls}, "project")
	return len(project.Get("mergeRequests.nodes.#.headPipeline.status").Array()) > 0, err
}
