package gitlab

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/tidwall/gjson"
)

const draftPrefix = "Draft: "

func projectPath(path string) string { return "projects/" + url.PathEscape(path) }

func pathOf(pr forge.PullRequest) string {
	return fmt.Sprintf("%s/merge_requests/%d", projectPath(pr.Repo), pr.Number)
}

const queryNames = `query Names($project: ID!, $source: ID!) {
  source: project(fullPath: $source) { fullPath }
  project(fullPath: $project) { id fullPath }
}`

// Create asks for the projects' present paths, since GitLab takes no write at an old one.
func (f requests) Create(ctx context.Context, p forge.Proposal) (int, error) {
	names, _, err := f.client.QueryPartly(ctx, queryNames, apiclient.Object{"project": f.Target.Path, "source": f.Source.Path}, "source")
	if err != nil {
		return 0, apiclient.MissingRepo(err, f.Source)
	}
	if p.Draft {
		p.Title = draftPrefix + p.Title
	}
	body := apiclient.Object{"source_branch": p.Branch, "target_branch": p.Base, "title": p.Title, "description": p.Body}
	source := names.Get("source.fullPath").String()
	if source != names.Get("project.fullPath").String() {
		body["target_project_id"] = path.Base(names.Get("project.id").String()) // gid://gitlab/Project/7
	}
	reply, err := f.client.Do(ctx, http.MethodPost, projectPath(source)+"/merge_requests", body)
	if err != nil {
		return 0, err
	}
	return int(reply.Get("iid").Int()), f.client.Require(reply, "iid")
}

func (f requests) Update(ctx context.Context, pr forge.PullRequest, change forge.Change) error {
	if change.Title != "" && pr.State == forge.Draft {
		change.Title = draftPrefix + change.Title
	}
	_, err := f.client.Do(ctx, http.MethodPut, pathOf(pr), change.Fields("target_branch", "description"))
	return err
}

const mutationReviewers = `mutation Reviewers($project: ID!, $iid: String!, $names: [String!]!) {
  mergeRequestSetReviewers(input: {projectPath: $project, iid: $iid, reviewerUsernames: $names, operationMode: APPEND}) {
    errors mergeRequest { reviewers { nodes { username } } }
  }
}`

// RequestReviews reads the reviewers back, because GitLab passes over a name that it does not know.
func (f requests) RequestReviews(ctx context.Context, pr forge.PullRequest, names []string) error {
	variables := apiclient.Object{"project": pr.Repo, "iid": strconv.Itoa(pr.Number), "names": names}
	reply, err := f.client.Query(ctx, mutationReviewers, variables, "mergeRequestSetReviewers")
	if err != nil {
		return err
	}
	reviewers := reply.Get("mergeRequest.reviewers.nodes.#.username").Array()
	for _, name := range names {
		if !slices.ContainsFunc(reviewers, func(reviewer gjson.Result) bool { return strings.EqualFold(reviewer.String(), name) }) {
			return fault.New(apiclient.CodeRefused, "GitLab did not take %s as a reviewer", name).
				WithHint("%s", cmp.Or(apiclient.LineAt(reply, "errors.0"), "Check the name, and that the project allows several reviewers"))
		}
	}
	return nil
}

// Methods lacks Rebase, which only the project's settings choose. Where squashing is optional, a plain merge does as the merge request says.
func (f requests) Methods(ctx context.Context, pr forge.PullRequest) ([]forge.Method, error) {
	project, err := f.client.Get(ctx, projectPath(pr.Repo))
	switch project.Get("squash_option").String() {
	case "always":
		return []forge.Method{forge.Squash}, nil
	case "never":
		return []forge.Method{forge.MergeCommit}, nil
	}
	return []forge.Method{forge.MergeCommit, forge.Squash}, err
}

func (f requests) Merge(ctx context.Context, pr forge.PullRequest, method forge.Method, admin bool) error {
	body := apiclient.Object{"sha": pr.Head}
	if method == forge.Squash {
		body["squash"] = true
	}
	if pr.HasQueue && !admin { // a plain merge would skip the train
		body["auto_merge"] = true
		body["merge_when_pipeline_succeeds"] = true // its name on older servers
	}
	_, err := f.client.Do(ctx, http.MethodPut, pathOf(pr)+"/merge", body)
	if fault.Is(err, apiclient.CodeLoggedOut) { // GitLab's answer also to a member who may not merge
		return fault.From(err).WithHint("Check 'glab auth status', and that your role may merge into this branch")
	}
	return err
}
