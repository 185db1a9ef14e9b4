// Package github is GitHub's issues, through gh.
package github

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/tracker"
)

type issues struct {
	client *apiclient.CLIClient
	gh     tracker.CLI
	repo   apiclient.Repo
	prefix string
}

// New is the issues of repo, whose keys start with prefix.
func New(client *apiclient.CLIClient, repo apiclient.Repo, prefix string) tracker.Tracker {
	return issues{client: client, gh: tracker.CLI{Client: client, Purpose: "creating issues"}, repo: repo, prefix: prefix}
}

func (t issues) Issue(ctx context.Context, key string) (tracker.Issue, error) {
	number := tracker.Number(key)
	out, err := t.gh.Run(ctx, "issue", "view", number, "--repo", t.repo.Path, "--json", "number,title,state,assignees,body")
	if fault.Is(err, apiclient.CodeNoCLI) || fault.Is(err, apiclient.CodeLoggedOut) {
		return tracker.Issue{}, err
	}
	if err != nil {
		return tracker.Issue{}, fmt.Errorf("Failed to fetch issue: %w", err) //nolint:staticcheck // the Scala iw's words
	}
	reply, err := t.client.Parse(out)
	if err != nil {
		return tracker.Issue{}, err
	}
	issue := t.issue(number, reply)
	issue.Key = key
	return issue, t.client.Require(reply, "title", "state")
}

func (t issues) issue(number string, reply gjson.Result) tracker.Issue {
	return tracker.Issue{
		Key:              t.prefix + "-" + number,
		ID:               number,
		Title:            apiclient.LineAt(reply, "title"),
		Status:           strings.ToLower(apiclient.LineAt(reply, "state")),
		Assignee:         apiclient.LineAt(reply, "assignees.0.login"),
		Description:      apiclient.TextAt(reply, "body"),
		BlankDescription: reply.Get("body").Raw == `""`,
		URL:              t.repo.URL() + "/issues/" + number,
	}
}

const queryComments = `query Comments($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { issue(number: $number) {
    comments(first: 100, after: $after) { nodes { author { login } authorAssociation body } pageInfo { hasNextPage endCursor } }
  } }
}`

func (t issues) Comments(ctx context.Context, key string) ([]tracker.Comment, error) {
	number, _ := strconv.Atoi(tracker.Number(key))
	variables := apiclient.Object{"owner": t.repo.Owner(), "name": t.repo.Name(), "number": number}
	nodes, err := t.client.Nodes(ctx, queryComments, variables, "repository.issue", "comments")
	return apiclient.Map(nodes, func(node gjson.Result) tracker.Comment {
		return tracker.Comment{Author: apiclient.LineAt(node, "author.login"), Member: apiclient.GitHubMember(node), Body: apiclient.TextAt(node, "body")}
	}), err
}

const queryMine = `query Mine($search: String!, $after: String) {
  search(type: ISSUE, query: $search, first: 100, after: $after) {
    nodes { ... on Issue { number title state } } pageInfo { hasNextPage endCursor }
  }
}`

func (t issues) Mine(ctx context.Context) ([]tracker.Issue, error) {
	variables := apiclient.Object{"search": "repo:" + t.repo.Path + " is:issue is:open assignee:@me sort:updated-desc"}
	nodes, err := t.client.Nodes(ctx, queryMine, variables, "@this", "search")
	return apiclient.Map(nodes, func(node gjson.Result) tracker.Issue {
		return t.issue(strconv.FormatInt(node.Get("number").Int(), 10), node)
	}), err
}

func (t issues) Create(ctx context.Context, title, description string) (tracker.Issue, error) {
	return t.gh.Create(ctx, t.prefix, "issue", "create", "--repo", t.repo.Path, "--title", title, "--body", description)
}
