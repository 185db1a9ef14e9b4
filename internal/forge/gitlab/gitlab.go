// Package gitlab is GitLab's merge requests, through glab.
package gitlab

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/forge"
)

type requests struct {
	client *apiclient.Client
	forge.Repos
}

// New is the merge requests between repos.
func New(client *apiclient.Client, repos forge.Repos) forge.Forge {
	return requests{client: client, Repos: repos}
}

const fragmentRequest = `
fragment request on MergeRequest {
  iid webUrl title description state draft updatedAt sourceBranch targetBranch diffHeadSha mergeCommitSha
  sourceProject { fullPath } targetProject { fullPath }
  detailedMergeStatus conflicts autoMergeEnabled autoMergeStrategy availableAutoMergeStrategies headPipeline { status }
  approvedBy { nodes { username } }
  reviewers { nodes { username mergeRequestInteraction { reviewState } } }
}`

const queryFind = `query Find($project: ID!, $source: ID!, $branches: [String!], $after: String) {
  source: project(fullPath: $source) { fullPath }
  project(fullPath: $project) {
    mergeRequests(sourceBranches: $branches, sort: CREATED_DESC, first: 50, after: $after) { nodes { ...request } pageInfo { hasNextPage endCursor } }
  }
}` + fragmentRequest

func (f requests) Find(ctx context.Context, branches []string) (map[string]forge.PullRequest, error) {
	found := map[string]forge.PullRequest{}
	for batch := range slices.Chunk(branches, forge.BatchSize) {
		var source string
		nodes, err := f.client.All(func(cursor string) (apiclient.Page, error) {
			variables := apiclient.Object{"project": f.Target.Path, "source": f.Source.Path, "branches": batch}
			data, _, err := f.client.QueryPartly(ctx, queryFind, apiclient.After(cursor, variables), "project")
			source = data.Get("source.fullPath").String()
			return apiclient.PageOf(data.Get("project.mergeRequests")), err
		})
		if err != nil {
			return nil, apiclient.MissingRepo(err, f.Target)
		}
		for _, node := range nodes {
			if source != "" && node.Get("sourceProject.fullPath").String() == source {
				forge.Prefer(found, f.read(ctx, node))
			}
		}
	}
	return found, nil
}

const queryGet = `query Get($project: ID!, $iid: String!) {
  project(fullPath: $project) { mergeRequest(iid: $iid) { ...request } }
}` + fragmentRequest

func (f requests) variables(number int) apiclient.Object {
	return apiclient.Object{"project": f.Target.Path, "iid": strconv.Itoa(number)}
}

func (f requests) Get(ctx context.Context, number int) (forge.PullRequest, error) {
	node, err := f.client.Query(ctx, queryGet, f.variables(number), "project.mergeRequest")
	return f.read(ctx, node), forge.Missing(err, number, f.Target)
}

// read converts a merge request of a GraphQL reply. If GitLab has not looked for its conflicts yet, read asks the
// REST API for it, which starts that check.
func (f requests) read(ctx context.Context, node gjson.Result) forge.PullRequest {
	pr := requestOf(node)
	if pr.State.Live() && node.Get("detailedMergeStatus").String() == "UNCHECKED" {
		_, _ = f.client.Get(ctx, pathOf(pr)) // the next look tries again
	}
	return pr
}

func requestOf(node gjson.Result) forge.PullRequest {
	pr := forge.PullRequest{
		Number:      int(node.Get("iid").Int()),
		URL:         apiclient.LineAt(node, "webUrl"),
		Title:       apiclient.LineAt(node, "title"),
		Body:        apiclient.TextAt(node, "description"),
		State:       stateOf(node),
		Repo:        apiclient.LineAt(node, "targetProject.fullPath"),
		Branch:      apiclient.LineAt(node, "sourceBranch"),
		Base:        apiclient.LineAt(node, "targetBranch"),
		Head:        apiclient.CommitAt(node, "diffHeadSha"),
		FromFork:    node.Get("sourceProject.fullPath").String() != node.Get("targetProject.fullPath").String(),
		MergeCommit: apiclient.CommitAt(node, "mergeCommitSha"),
		Updated:     node.Get("updatedAt").Time(),
	}
	pr.Checks = pipelineOf(pr, node.Get("headPipeline.status").String())
	for _, user := range node.Get("approvedBy.nodes").Array() {
		pr.Reviews = append(pr.Reviews, forge.Review{Author: apiclient.LineAt(user, "username"), Decision: forge.Approved})
	}
	for _, user := range node.Get(`reviewers.nodes.#(mergeRequestInteraction.reviewState=="REQUESTED_CHANGES")#`).Array() {
		pr.Reviews = append(pr.Reviews, forge.Review{Author: apiclient.LineAt(user, "username"), Decision: forge.ChangesRequested})
	}
	if pr.State.Live() {
		readRules(&pr, node)
	}
	return pr
}

func stateOf(node gjson.Result) forge.State {
	switch state := node.Get("state").String(); {
	case state == "merged":
		return forge.Merged
	case state == "closed":
		return forge.Closed
	case node.Get("draft").Bool():
		return forge.Draft
	}
	return forge.Open
}

// ruleWords are for the statuses whose name does not say what is wrong.
var ruleWords = map[string]string{
	"BLOCKED_STATUS":         "it depends on another merge request",
	"CI_MUST_PASS":           "a pipeline must pass first",
	"COMMITS_STATUS":         "its branch has no commits",
	"EXTERNAL_STATUS_CHECKS": "external status checks must pass first",
	"JIRA_ASSOCIATION":       "its title or description must name a Jira issue",
	"MERGE_TIME":             "it may not be merged before a set time",
}

// readRules reads what keeps the request from being merged. GitLab names only the first obstacle, and the next one
// once that is gone.
func readRules(pr *forge.PullRequest, node gjson.Result) {
	const train = "merge_train"
	pr.Queued = node.Get("autoMergeEnabled").Bool() && node.Get("autoMergeStrategy").String() == train
	pr.HasQueue = strings.Contains(node.Get("[availableAutoMergeStrategies,autoMergeStrategy]").Raw, train)
	switch status := apiclient.LineAt(node, "detailedMergeStatus"); status {
	case "MERGEABLE", "DRAFT_STATUS":
	case "", "CHECKING", "UNCHECKED", "PREPARING", "APPROVALS_SYNCING", "NOT_OPEN": // NOT_OPEN while it is being merged
		pr.Mergeability = forge.Computing
		return // what it says of conflicts is then out of date
	case "CI_STILL_RUNNING":
		if forge.Overall(pr.Checks) != forge.Pending {
			pr.Mergeability = forge.Computing
		}
	case "CONFLICT", "BROKEN_STATUS":
		pr.Mergeability = forge.Conflicting
	case "NEED_REBASE":
		pr.Mergeability = forge.Outdated
	case "NOT_APPROVED", "CODE_OWNERS_APPROVAL":
		pr.NeedsApproval = true
	default:
		pr.Rule = cmp.Or(ruleWords[status], "GitLab blocks it: "+strings.ToLower(strings.ReplaceAll(status, "_", " ")))
	}
	if node.Get("conflicts").Bool() {
		pr.Mergeability = forge.Conflicting
	}
}

const queryCommits = `query Commits($project: ID!, $iid: String!, $after: String) {
  project(fullPath: $project) { mergeRequest(iid: $iid) {
    commits(first: 100, after: $after) { nodes { sha } pageInfo { hasNextPage endCursor } }
  } }
}`

func (f requests) Commits(ctx context.Context, number int) ([]string, error) {
	nodes, err := f.client.Nodes(ctx, queryCommits, f.variables(number), "project.mergeRequest", "commits")
	return apiclient.Map(nodes, func(node gjson.Result) string { return apiclient.CommitAt(node, "sha") }), err
}
