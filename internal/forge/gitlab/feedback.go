package gitlab

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/forge"
)

// A merge request has a head pipeline only while that belongs to its head.
const queryChecks = `query Checks($project: ID!, $iid: String!, $after: String) {
  project(fullPath: $project) { mergeRequest(iid: $iid) { headPipeline {
    jobs(retried: false, first: 100, after: $after) {
      nodes { id name status allowFailure webPath project { fullPath } } pageInfo { hasNextPage endCursor }
    }
  } } }
}`

func (f requests) Checks(ctx context.Context, pr forge.PullRequest) ([]forge.Check, error) {
	if pr.Checks == forge.NoChecks {
		return nil, nil
	}
	jobs, err := f.client.Nodes(ctx, queryChecks, f.variables(pr.Number), "project.mergeRequest", "headPipeline.jobs")
	if err != nil {
		return nil, err
	}
	// Nothing waits for a manual job that may fail.
	jobs = slices.DeleteFunc(jobs, func(job gjson.Result) bool {
		return job.Get("status").String() == "MANUAL" && job.Get("allowFailure").Bool()
	})
	checks := apiclient.Map(jobs, f.checkOf)
	// A pipeline can fail, or wait, for a reason that is no job's.
	if overall := forge.Overall(checks); overall != pr.Checks && overall != forge.Failed {
		checks = append(checks, forge.Check{Name: "pipeline", Outcome: pr.Checks, URL: pr.URL + "/pipelines"})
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

const queryNotes = `query Notes($project: ID!, $iid: String!, $after: String) {
  project(fullPath: $project) { mergeRequest(iid: $iid) {
    notes(first: 100, after: $after) {
      nodes { resolvable resolved body author { username } maxAccessLevelOfAuthor position { filePath newLine oldLine } }
      pageInfo { hasNextPage endCursor }
    }
  } }
}`

func (f requests) Unresolved(ctx context.Context, number int) ([]forge.Comment, error) {
	notes, err := f.client.Nodes(ctx, queryNotes, f.variables(number), "project.mergeRequest", "notes")
	notes = slices.DeleteFunc(notes, func(note gjson.Result) bool { return !note.Get("resolvable").Bool() || note.Get("resolved").Bool() })
	return apiclient.Map(notes, func(note gjson.Result) forge.Comment {
		return forge.Comment{
			Author: apiclient.LineAt(note, "author.username"),
			Member: apiclient.GitLabMember(note),
			Path:   apiclient.LineAt(note, "position.filePath"),
			Line:   int(cmp.Or(note.Get("position.newLine").Int(), note.Get("position.oldLine").Int())),
			Body:   apiclient.TextAt(note, "body"),
		}
	}), err
}
