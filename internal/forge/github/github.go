// Package github is GitHub's pull requests, through gh.
package github

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/forge"
)

type pulls struct {
	client *apiclient.Client
	forge.Repos
}

// New is the pull requests between repos.
func New(client *apiclient.Client, repos forge.Repos) forge.Forge {
	return pulls{client: client, Repos: repos}
}

func (f pulls) variables(more apiclient.Object) apiclient.Object {
	more["owner"] = f.Target.Owner()
	more["name"] = f.Target.Name()
	return more
}

const fragmentPull = `
fragment pull on PullRequest {
  number url title state isDraft headRefName baseRefName headRefOid headRepositoryOwner { login } mergeCommit { oid }
  mergeStateStatus reviewDecision commits(last: 1) { nodes { commit { statusCheckRollup { state } } } }
  latestOpinionatedReviews(first: 30, writersOnly: true) { nodes { author { login } state body } }
}`

// queryFind has an alias and a variable for each of n branches. It asks for the
// open ones apart, since forks' branches of the same name could crowd them out.
func queryFind(n int) string {
	var parameters, fields strings.Builder
	for i := range n {
		fmt.Fprintf(&parameters, ", $b%d: String!", i)
		fmt.Fprintf(&fields, `
    open%[1]d: pullRequests(headRefName: $b%[1]d, states: OPEN, first: 20, orderBy: {field: CREATED_AT, direction: DESC}) { nodes { ...pull } }
    done%[1]d: pullRequests(headRefName: $b%[1]d, states: [MERGED, CLOSED], first: 5, orderBy: {field: CREATED_AT, direction: DESC}) { nodes { ...pull } }`, i)
	}
	return fmt.Sprintf("query Find($owner: String!, $name: String!%s) {\n  repository(owner: $owner, name: $name) {%s\n  }\n}%s", &parameters, &fields, fragmentPull)
}

func (f pulls) Find(ctx context.Context, branches []string) (map[string]forge.PullRequest, error) {
	found := map[string]forge.PullRequest{}
	for batch := range slices.Chunk(branches, forge.BatchSize) {
		variables := apiclient.Object{}
		for i, branch := range batch {
			variables[fmt.Sprintf("b%d", i)] = branch
		}
		repository, err := f.client.Query(ctx, queryFind(len(batch)), f.variables(variables), "repository")
		if err != nil {
			return nil, apiclient.Missing(err, "Repository %s not found", f.Target.Path)
		}
		for _, node := range repository.Get("@values.#.nodes|@flatten").Array() {
			if strings.EqualFold(node.Get("headRepositoryOwner.login").String(), f.Source.Owner()) {
				forge.Prefer(found, pullOf(node))
			}
		}
	}
	return found, nil
}

const queryGet = `query Get($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { ...pull } }
}` + fragmentPull

func (f pulls) Get(ctx context.Context, number int) (forge.PullRequest, error) {
	node, err := f.client.Query(ctx, queryGet, f.variables(apiclient.Object{"number": number}), "repository.pullRequest")
	return pullOf(node), forge.Missing(err, number, f.Target)
}

func pullOf(node gjson.Result) forge.PullRequest {
	pr := forge.PullRequest{
		Number:        int(node.Get("number").Int()),
		URL:           apiclient.LineAt(node, "url"),
		Title:         apiclient.LineAt(node, "title"),
		State:         forge.State(strings.ToLower(apiclient.LineAt(node, "state"))),
		Branch:        apiclient.LineAt(node, "headRefName"),
		Base:          apiclient.LineAt(node, "baseRefName"),
		Head:          apiclient.CommitAt(node, "headRefOid"),
		MergeCommit:   apiclient.CommitAt(node, "mergeCommit.oid"),
		Checks:        forge.NoChecks,
		NeedsApproval: node.Get("reviewDecision").String() == "REVIEW_REQUIRED",
		Blocked:       whyBlocked(node),
	}
	if pr.State == forge.Open && node.Get("isDraft").Bool() {
		pr.State = forge.Draft
	}
	if rollup := node.Get("commits.nodes.0.commit.statusCheckRollup.state"); rollup.Exists() {
		pr.Checks = outcomeOf(rollup.String())
	}
	for _, review := range node.Get("latestOpinionatedReviews.nodes").Array() {
		verdict := forge.Verdict(strings.ToLower(review.Get("state").String()))
		if verdict == forge.Approved || verdict == forge.ChangesRequested {
			pr.Reviews = append(pr.Reviews, forge.Review{Author: apiclient.LineAt(review, "author.login"), Verdict: verdict, Body: apiclient.TextAt(review, "body")})
		}
	}
	return pr
}

// whyBlocked is the only guard for an admin, whose merge GitHub itself does not refuse.
func whyBlocked(node gjson.Result) string {
	switch node.Get("mergeStateStatus").String() {
	case "BLOCKED":
		if node.Get("reviewDecision").String() == "REVIEW_REQUIRED" {
			return "it needs an approving review"
		}
		return "the rules of its base do not allow the merge"
	case "BEHIND":
		return "it is behind its base"
	case "DIRTY":
		return "it conflicts with its base"
	case "UNKNOWN":
		return "GitHub has not yet worked out whether it may be merged"
	}
	return ""
}

func (f pulls) Create(ctx context.Context, p forge.Proposal) (int, error) {
	body := apiclient.Object{"head": f.Head(p.Branch), "base": p.Base, "title": p.Title, "body": p.Body, "draft": p.Draft}
	reply, err := f.client.Do(ctx, http.MethodPost, "repos/"+f.Target.Path+"/pulls", body)
	if err != nil {
		return 0, err
	}
	return int(reply.Get("number").Int()), f.client.Require(reply, "number")
}

func (f pulls) path(number int) string {
	return fmt.Sprintf("repos/%s/pulls/%d", f.Target.Path, number)
}

func (f pulls) Retarget(ctx context.Context, number int, base string) error {
	_, err := f.client.Do(ctx, http.MethodPatch, f.path(number), apiclient.Object{"base": base})
	return err
}

func (f pulls) Merge(ctx context.Context, number int, commit string, method forge.Method) error {
	_, err := f.client.Do(ctx, http.MethodPut, f.path(number)+"/merge", apiclient.Object{"sha": commit, "merge_method": method})
	return err
}
