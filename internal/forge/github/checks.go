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

const (
	fragmentContexts = `
fragment contexts on StatusCheckRollupContextConnection {
  nodes {
    ... on CheckRun { databaseId name conclusion detailsUrl title summary checkSuite { databaseId app { slug } } }
    ... on StatusContext { context state targetUrl description }
  }
  pageInfo { hasNextPage endCursor }
}`
	fragmentSuites = `
fragment suites on CheckSuiteConnection {
  nodes { databaseId status conclusion workflowRun { event url workflow { databaseId name } } }
  pageInfo { hasNextPage endCursor }
}`
	queryContexts = `query Contexts($owner: String!, $name: String!, $commit: GitObjectID!, $after: String) {
  repository(owner: $owner, name: $name) { object(oid: $commit) { ... on Commit {
    statusCheckRollup { contexts(first: 100, after: $after) { ...contexts } }
  } } }
}` + fragmentContexts
	querySuites = `query Suites($owner: String!, $name: String!, $commit: GitObjectID!, $after: String) {
  repository(owner: $owner, name: $name) { object(oid: $commit) { ... on Commit {
    checkSuites(first: 100, after: $after) { ...suites }
  } } }
}` + fragmentSuites
)

func (f pulls) Checks(ctx context.Context, pr forge.PullRequest) ([]forge.Check, error) {
	if pr.State.Live() {
		return pr.Checks, nil
	}
	checks, err := f.allChecks(ctx, pr)
	if apiclient.IsRefusal(err) { // nothing rests on the checks of what is merged or closed
		return nil, nil
	}
	return checks, err
}

func (f pulls) allChecks(ctx context.Context, pr forge.PullRequest) ([]forge.Check, error) {
	variables := f.variables(apiclient.Object{"commit": pr.Head})
	contexts, err := f.client.Nodes(ctx, queryContexts, variables, "repository.object", "statusCheckRollup.contexts")
	if err != nil {
		return nil, err
	}
	suites, err := f.client.Nodes(ctx, querySuites, variables, "repository.object", "checkSuites")
	return checksOf(pr, contexts, suites), err
}

// workflowRun is one run of a workflow of GitHub Actions.
type workflowRun struct {
	// id is its own or that of its check suite. A later run has a higher one.
	id int64
	// Runs of one workflow for one event repeat each other.
	workflow           int64
	event              string
	name, url          string
	status, conclusion string
}

// checksOf gives the jobs of each workflow's latest run, and then the checks of other apps.
// Other apps' suites say nothing, because they can stay queued for ever.
func checksOf(pr forge.PullRequest, contexts, suites []gjson.Result) []forge.Check {
	var runs []workflowRun
	for _, suite := range suites {
		if run := suite.Get("workflowRun"); run.IsObject() {
			runs = append(runs, workflowRun{
				id: suite.Get("databaseId").Int(), workflow: run.Get("workflow.databaseId").Int(), event: run.Get("event").String(),
				name: apiclient.LineAt(run, "workflow.name"), url: apiclient.LineAt(run, "url"),
				status: suite.Get("status").String(), conclusion: suite.Get("conclusion").String(),
			})
		}
	}
	jobs := map[int64][]gjson.Result{}
	var others []gjson.Result
	for _, node := range contexts {
		suite := node.Get("checkSuite.databaseId").Int()
		if slices.ContainsFunc(runs, func(run workflowRun) bool { return run.id == suite }) {
			jobs[suite] = append(jobs[suite], node)
		} else {
			others = append(others, node)
		}
	}
	checkOf := func(node gjson.Result) forge.Check { return checkOf(pr, node) }
	var checks []forge.Check
	for _, run := range latestRuns(runs) {
		// Jobs of one name are distinct, as in a matrix. Only in a run that passed is a failed one an earlier attempt.
		if run.conclusion == "SUCCESS" {
			jobs[run.id] = latestOfEachName(jobs[run.id])
		}
		checks = append(checks, run.withOwnState(apiclient.Map(jobs[run.id], checkOf))...)
	}
	return append(checks, apiclient.Map(latestOfEachName(others), checkOf)...)
}

// latestRuns drops the runs that were repeated. A run that was skipped repeats nothing.
func latestRuns(runs []workflowRun) []workflowRun {
	return slices.DeleteFunc(slices.Clone(runs), func(run workflowRun) bool {
		return slices.ContainsFunc(runs, func(other workflowRun) bool {
			return other.workflow == run.workflow && other.event == run.event && other.id > run.id && other.conclusion != "SKIPPED"
		})
	})
}

func latestOfEachName(nodes []gjson.Result) []gjson.Result {
	const identity = "[name,context,checkSuite.app.slug]"
	latest := map[string]int64{}
	for _, node := range nodes {
		name := node.Get(identity).Raw
		latest[name] = max(latest[name], node.Get("databaseId").Int())
	}
	return slices.DeleteFunc(nodes, func(node gjson.Result) bool { return node.Get("databaseId").Int() < latest[node.Get(identity).Raw] })
}

// withOwnState adds the run itself to its jobs if they do not show its state, as
// when it is queued, awaits approval, or has failed before any job began.
func (r workflowRun) withOwnState(jobs []forge.Check) []forge.Check {
	own := r.check()
	if own.Awaits == forge.Person {
		for i := range jobs {
			jobs[i].Awaits = forge.Person
		}
	}
	shown := slices.ContainsFunc(jobs, func(job forge.Check) bool { return job.Outcome == own.Outcome })
	if shown || own.Outcome == forge.Passed || !r.checksCommit() {
		return jobs
	}
	return append(jobs, own)
}

// checksCommit is false for a run that was started by hand, by a schedule or by a comment.
func (r workflowRun) checksCommit() bool {
	return r.event == "push" || r.event == "pull_request" || r.event == "pull_request_target"
}

func (r workflowRun) check() forge.Check {
	check := forge.Check{Name: r.name, URL: r.url, Outcome: outcomeOf(r.conclusion)}
	switch {
	case r.conclusion == "ACTION_REQUIRED" || r.status == "WAITING":
		check.Outcome = forge.Pending
		check.Awaits = forge.Person
		check.Summary = "The workflow awaits approval"
	case r.conclusion == "STARTUP_FAILURE":
		check.Summary = "The workflow could not start. Its file may be invalid"
	case r.status != "COMPLETED":
		check.Outcome = forge.Pending
	}
	return check
}

func checkOf(pr forge.PullRequest, node gjson.Result) forge.Check {
	if node.Get("context").Exists() {
		return forge.Check{
			Name:    apiclient.LineAt(node, "context"),
			Outcome: outcomeOf(node.Get("state").String()),
			URL:     apiclient.LineAt(node, "targetUrl"),
			Summary: apiclient.TextAt(node, "description"),
			Awaits:  forge.Service,
		}
	}
	check := forge.Check{
		Name:    apiclient.LineAt(node, "name"),
		Outcome: outcomeOf(node.Get("conclusion").String()),
		Skipped: node.Get("conclusion").String() == "SKIPPED",
		URL:     apiclient.LineAt(node, "detailsUrl"),
		Summary: strings.TrimSpace(apiclient.TextAt(node, "title") + "\n" + apiclient.TextAt(node, "summary")),
		Awaits:  forge.Service,
	}
	if node.Get("checkSuite.app.slug").String() == "github-actions" {
		check.Awaits = forge.Runner
		check.Job = logOfJob(pr, node.Get("databaseId").Int())
	}
	if node.Get("conclusion").String() == "ACTION_REQUIRED" {
		check.Outcome = forge.Pending
		check.Awaits = forge.Person
	}
	return check
}

func logOfJob(pr forge.PullRequest, id int64) string {
	return fmt.Sprintf("repos/%s/actions/jobs/%d/logs", pr.Repo, id)
}

// outcomeOf reads a status's state, or a run's conclusion, which is empty until it ends.
func outcomeOf(state string) forge.Outcome {
	switch state {
	case "SUCCESS", "NEUTRAL", "SKIPPED":
		return forge.Passed
	case "", "PENDING", "EXPECTED":
		return forge.Pending
	}
	return forge.Failed
}

// Log ends at the last error. What follows it is the runner cleaning up.
func (f pulls) Log(ctx context.Context, check forge.Check) (string, error) {
	if check.Job == "" {
		return "", nil
	}
	log, err := f.client.Log(ctx, check.Job)
	if at := strings.LastIndex(log, "##[error]"); at >= 0 {
		line, _, _ := strings.Cut(log[at:], "\n")
		log = log[:at] + line
	}
	return log, err
}

const queryRecent = `query Recent($owner: String!, $name: String!, $count: Int!) {
  repository(owner: $owner, name: $name) {
    pullRequests(states: MERGED, first: $count, orderBy: {field: CREATED_AT, direction: DESC}) {
      nodes { commits(last: 1) { nodes { commit { statusCheckRollup { state } } } } }
    }
  }
}`

func (f pulls) HasHadChecks(ctx context.Context) (bool, error) {
	data, denied, err := f.client.QueryPartly(ctx, queryRecent, f.variables(apiclient.Object{"count": forge.RecentPulls}), "repository")
	states := data.Get("repository.pullRequests.nodes.#.commits.nodes.0.commit.statusCheckRollup.state")
	return len(states.Array()) > 0 || hidesChecks(denied), err
}
