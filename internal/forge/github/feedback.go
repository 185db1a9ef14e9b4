package github

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/forge"
)

const queryChecks = `query Checks($owner: String!, $name: String!, $commit: GitObjectID!, $after: String) {
  repository(owner: $owner, name: $name) { object(oid: $commit) { ... on Commit { statusCheckRollup {
    contexts(first: 100, after: $after) {
      nodes {
        ... on CheckRun { databaseId name conclusion detailsUrl title summary checkSuite { app { slug } workflowRun { event workflow { name } } } }
        ... on StatusContext { context state targetUrl description }
      }
      pageInfo { hasNextPage endCursor }
    }
  } } } }
}`

func (f pulls) Checks(ctx context.Context, pr forge.PullRequest) ([]forge.Check, error) {
	nodes, err := f.client.Nodes(ctx, queryChecks, f.variables(apiclient.Object{"commit": pr.Head}), "repository.object", "statusCheckRollup.contexts")
	return apiclient.Map(newestRuns(nodes), f.checkOf), err
}

// newestRuns drops the runs that were repeated, which GitHub lists beside their repeats.
func newestRuns(nodes []gjson.Result) []gjson.Result {
	var kept []gjson.Result
	places := map[string]int{}
	for _, node := range nodes {
		identity := node.Get("[name,context,checkSuite]").Raw
		i, seen := places[identity]
		switch {
		case !seen:
			places[identity] = len(kept)
			kept = append(kept, node)
		case node.Get("databaseId").Int() > kept[i].Get("databaseId").Int():
			kept[i] = node
		}
	}
	return kept
}

func (f pulls) checkOf(node gjson.Result) forge.Check {
	if node.Get("context").Exists() {
		return forge.Check{
			Name:    apiclient.LineAt(node, "context"),
			Outcome: outcomeOf(node.Get("state").String()),
			URL:     apiclient.LineAt(node, "targetUrl"),
			Summary: apiclient.TextAt(node, "description"),
		}
	}
	check := forge.Check{
		Name:    apiclient.LineAt(node, "name"),
		Outcome: outcomeOf(node.Get("conclusion").String()),
		URL:     apiclient.LineAt(node, "detailsUrl"),
		Summary: strings.TrimSpace(apiclient.TextAt(node, "title") + "\n" + apiclient.TextAt(node, "summary")),
	}
	if node.Get("checkSuite.app.slug").String() == "github-actions" {
		check.Job = fmt.Sprintf("repos/%s/actions/jobs/%d/logs", f.Target.Path, node.Get("databaseId").Int())
	}
	return check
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

const (
	fragmentComments = `
fragment comments on PullRequestReviewCommentConnection {
  nodes { author { login } authorAssociation body state } pageInfo { hasNextPage endCursor }
}`
	queryThreads = `query Threads($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 50, after: $after) {
      nodes { id isResolved path line originalLine comments(first: 50) { ...comments } } pageInfo { hasNextPage endCursor }
    }
  } }
}` + fragmentComments
	queryThread = `query Thread($id: ID!, $after: String) {
  node(id: $id) { ... on PullRequestReviewThread { comments(first: 100, after: $after) { ...comments } } }
}` + fragmentComments
)

func (f pulls) Unresolved(ctx context.Context, number int) ([]forge.Comment, error) {
	threads, err := f.client.Nodes(ctx, queryThreads, f.variables(apiclient.Object{"number": number}), "repository.pullRequest", "reviewThreads")
	if err != nil {
		return nil, err
	}
	var comments []forge.Comment
	for _, thread := range threads {
		if thread.Get("isResolved").Bool() {
			continue
		}
		nodes := thread.Get("comments.nodes").Array()
		if thread.Get("comments.pageInfo.hasNextPage").Bool() {
			nodes, err = f.client.Nodes(ctx, queryThread, apiclient.Object{"id": thread.Get("id").String()}, "node", "comments")
		}
		if err != nil {
			return nil, err
		}
		for _, node := range nodes {
			if node.Get("state").String() == "PENDING" { // the user's own, not yet sent
				continue
			}
			comments = append(comments, forge.Comment{
				Author: apiclient.LineAt(node, "author.login"),
				Member: apiclient.GitHubMember(node),
				Path:   apiclient.LineAt(thread, "path"),
				Line:   int(cmp.Or(thread.Get("line").Int(), thread.Get("originalLine").Int())),
				Body:   apiclient.TextAt(node, "body"),
			})
		}
	}
	return comments, nil
}
