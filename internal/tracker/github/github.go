// Package github is GitHub's issues, through gh.
package github

import (
	"context"
	"fmt"
	"net/http"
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

func (t issues) variables(key string) apiclient.Object {
	number, _ := strconv.Atoi(tracker.Number(key))
	return apiclient.Object{"owner": t.repo.Owner(), "name": t.repo.Name(), "number": number}
}

func (t issues) Comments(ctx context.Context, key string) ([]tracker.Comment, error) {
	nodes, err := t.client.Nodes(ctx, queryComments, t.variables(key), "repository.issue", "comments")
	return apiclient.Map(nodes, func(node gjson.Result) tracker.Comment {
		return tracker.Comment{Author: apiclient.LineAt(node, "author.login"), Member: apiclient.GitHubMember(node), Body: apiclient.TextAt(node, "body")}
	}), err
}

// blockedBy needs no pages, since GitHub allows an issue 50 blockers. Older Enterprise Servers lack the field.
const (
	blockedBy     = `blockedBy(first: 50) { nodes { number title state repository { nameWithOwner } } }`
	queryBlockers = `query Blockers($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { issue(number: $number) { ` + blockedBy + ` } }
}`
)

func (t issues) Blockers(ctx context.Context, key string) ([]tracker.Blocker, error) {
	issue, err := t.client.Query(ctx, queryBlockers, t.variables(key), "repository.issue")
	if tracker.LacksField(err, "blockedBy") {
		return nil, nil
	}
	return t.openBlockers(issue), err
}

func (t issues) openBlockers(issue gjson.Result) []tracker.Blocker {
	return apiclient.Map(issue.Get(`blockedBy.nodes.#(state=="OPEN")#`).Array(), func(node gjson.Result) tracker.Blocker {
		key := tracker.KeyOf(t.repo, t.prefix, apiclient.LineAt(node, "repository.nameWithOwner"), apiclient.LineAt(node, "number"))
		return tracker.Blocker{Key: key, Title: apiclient.LineAt(node, "title")}
	})
}

const queryMine = `query Mine($search: String!, $after: String) {
  search(type: ISSUE, query: $search, first: 100, after: $after) {
    nodes { ... on Issue { number title state authorAssociation labels(first: 100) { nodes { name } } ` + blockedBy + ` } }
    pageInfo { hasNextPage endCursor }
  }
}`

func (t issues) Mine(ctx context.Context) ([]tracker.Assigned, error) {
	variables := apiclient.Object{"search": "repo:" + t.repo.Path + " is:issue is:open assignee:@me sort:updated-desc"}
	nodes, err := t.client.Nodes(ctx, queryMine, variables, "@this", "search")
	if tracker.LacksField(err, "blockedBy") {
		nodes, err = t.client.Nodes(ctx, strings.Replace(queryMine, blockedBy, "", 1), variables, "@this", "search")
	}
	return apiclient.Map(nodes, func(node gjson.Result) tracker.Assigned {
		return tracker.Assigned{
			Issue:    t.issue(strconv.FormatInt(node.Get("number").Int(), 10), node),
			Labels:   apiclient.LinesAt(node, "labels.nodes.#.name"),
			Blockers: t.openBlockers(node),
			ByMember: apiclient.GitHubMember(node),
		}
	}), err
}

func (t issues) Create(ctx context.Context, draft tracker.Draft) (tracker.Issue, error) {
	made, err := t.gh.Create(ctx, t.prefix, "issue", "create", "--repo", t.repo.Path, "--title", draft.Title, "--body", draft.Description)
	if err != nil || !draft.Assign {
		return made, err
	}
	me, err := t.client.Get(ctx, "user")
	if err != nil {
		return made, err
	}
	assignees := apiclient.Object{"assignees": []string{me.Get("login").String()}}
	reply, err := t.client.Do(ctx, http.MethodPost, "repos/"+t.repo.Path+"/issues/"+made.ID+"/assignees", assignees)
	if err != nil {
		return made, err
	}
	return made, tracker.RequireAssignee(reply)
}
