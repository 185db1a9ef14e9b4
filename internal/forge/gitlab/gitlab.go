// Package gitlab is GitLab's merge requests, through glab.
package gitlab

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/fault"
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
  iid webUrl title state draft sourceBranch targetBranch diffHeadSha mergeCommitSha sourceProject { fullPath }
  detailedMergeStatus headPipeline { status }
  approvedBy { nodes { username } }
  reviewers { nodes { username mergeRequestInteraction { reviewState } } }
}`

const queryFind = `query Find($project: ID!, $branches: [String!], $after: String) {
  project(fullPath: $project) {
    mergeRequests(sourceBranches: $branches, sort: CREATED_DESC, first: 50, after: $after) { nodes { ...request } pageInfo { hasNextPage endCursor } }
  }
}` + fragmentRequest

func (f requests) Find(ctx context.Context, branches []string) (map[string]forge.PullRequest, error) {
	found := map[string]forge.PullRequest{}
	for batch := range slices.Chunk(branches, forge.BatchSize) {
		nodes, err := f.client.Nodes(ctx, queryFind, apiclient.Object{"project": f.Target.Path, "branches": batch}, "project", "mergeRequests")
		if err != nil {
			return nil, apiclient.Missing(err, "Repository %s not found", f.Target.Path)
		}
		for _, node := range nodes {
			if strings.EqualFold(node.Get("sourceProject.fullPath").String(), f.Source.Path) {
				forge.Prefer(found, requestOf(node))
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
	return requestOf(node), forge.Missing(err, number, f.Target)
}

func requestOf(node gjson.Result) forge.PullRequest {
	pr := forge.PullRequest{
		Number:        int(node.Get("iid").Int()),
		URL:           apiclient.LineAt(node, "webUrl"),
		Title:         apiclient.LineAt(node, "title"),
		State:         stateOf(node),
		Branch:        apiclient.LineAt(node, "sourceBranch"),
		Base:          apiclient.LineAt(node, "targetBranch"),
		Head:          apiclient.CommitAt(node, "diffHeadSha"),
		MergeCommit:   apiclient.CommitAt(node, "mergeCommitSha"),
		Checks:        forge.NoChecks,
		NeedsApproval: node.Get("detailedMergeStatus").String() == "NOT_APPROVED",
	}
	if status := node.Get("headPipeline.status"); status.Exists() {
		pr.Checks = outcomeOf(status.String())
	}
	for _, user := range node.Get("approvedBy.nodes").Array() {
		pr.Reviews = append(pr.Reviews, forge.Review{Author: apiclient.LineAt(user, "username"), Verdict: forge.Approved})
	}
	for _, user := range node.Get(`reviewers.nodes.#(mergeRequestInteraction.reviewState=="REQUESTED_CHANGES")#`).Array() {
		pr.Reviews = append(pr.Reviews, forge.Review{Author: apiclient.LineAt(user, "username"), Verdict: forge.ChangesRequested})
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

func projectPath(path string) string { return "projects/" + url.PathEscape(path) }

func (f requests) Create(ctx context.Context, p forge.Proposal) (int, error) {
	if p.Draft {
		p.Title = "Draft: " + p.Title
	}
	body := apiclient.Object{"source_branch": p.Branch, "target_branch": p.Base, "title": p.Title, "description": p.Body}
	if !f.Source.Same(f.Target) {
		target, err := f.client.Get(ctx, projectPath(f.Target.Path))
		if err != nil {
			return 0, err
		}
		body["target_project_id"] = target.Get("id").Int()
	}
	reply, err := f.client.Do(ctx, http.MethodPost, projectPath(f.Source.Path)+"/merge_requests", body)
	if err != nil {
		return 0, err
	}
	return int(reply.Get("iid").Int()), f.client.Require(reply, "iid")
}

func (f requests) path(number int) string {
	return fmt.Sprintf("%s/merge_requests/%d", projectPath(f.Target.Path), number)
}

func (f requests) Retarget(ctx context.Context, number int, base string) error {
	_, err := f.client.Do(ctx, http.MethodPut, f.path(number), apiclient.Object{"target_branch": base})
	return err
}

func (f requests) Merge(ctx context.Context, number int, commit string, method forge.Method) error {
	body := apiclient.Object{"sha": commit}
	switch method {
	case forge.Rebase:
		return fault.New(apiclient.CodeRefused, "GitLab cannot be asked to rebase as it merges; the project's settings decide that").
			WithHint("Leave out --rebase, or use --squash")
	case forge.Squash:
		body["squash"] = true
	case forge.MergeCommit:
	}
	_, err := f.client.Do(ctx, http.MethodPut, f.path(number)+"/merge", body)
	if fault.Is(err, apiclient.CodeLoggedOut) { // GitLab's answer also to a member who may not merge
		return fault.From(err).WithHint("Check 'glab auth status', and that your role may merge into this branch")
	}
	return err
}
