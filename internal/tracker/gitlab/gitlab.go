// Package gitlab is GitLab's issues, through glab.
package gitlab

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/tracker"
)

type issues struct {
	client *apiclient.CLIClient
	glab   tracker.CLI
	repo   apiclient.Repo
	prefix string
}

// New is the issues of repo, whose keys start with prefix.
func New(client *apiclient.CLIClient, repo apiclient.Repo, prefix string) tracker.Tracker {
	return issues{client: client, glab: tracker.CLI{Client: client, Purpose: "fetching issues"}, repo: repo, prefix: prefix}
}

func (t issues) Issue(ctx context.Context, key string) (tracker.Issue, error) {
	out, err := t.glab.Run(ctx, "issue", "view", tracker.Number(key), "--repo", t.repo.Path, "--output", "json")
	if err != nil {
		return tracker.Issue{}, t.explain(key, err)
	}
	reply, err := t.client.Parse(out)
	if err != nil {
		return tracker.Issue{}, err
	}
	return t.issue(key, reply), t.client.Require(reply, "title", "state")
}

// explain puts a failure in the Scala iw's words.
func (t issues) explain(key string, err error) error {
	switch failed := fault.From(err); failed.Code {
	case apiclient.CodeNoCLI, apiclient.CodeLoggedOut:
		return err
	case apiclient.CodeNotFound:
		return apiclient.Missing(err, "Issue %s not found in repository %s.", key, t.repo.Path)
	case apiclient.CodeUnreachable:
		details := strings.TrimPrefix(failed.Message, "Network error: ")
		return fault.New(failed.Code, "Network error while connecting to GitLab.\n\nDetails: Failed to fetch issue: %s", details).
			WithHint("\n%s", failed.Hint)
	default:
		return fmt.Errorf("Failed to fetch issue: %w", err) //nolint:staticcheck // the Scala iw's words
	}
}

func (t issues) issue(key string, reply gjson.Result) tracker.Issue {
	status := apiclient.LineAt(reply, "state")
	if status == "opened" {
		status = "open"
	}
	return tracker.Issue{
		Key:         key,
		ID:          key,
		Title:       apiclient.LineAt(reply, "title"),
		Status:      status,
		Assignee:    apiclient.LineAt(reply, "assignees.0.username"),
		Description: apiclient.TextAt(reply, "description"),
		URL:         t.repo.URL() + "/-/issues/" + tracker.Number(key),
	}
}

const queryComments = `query Comments($project: ID!, $iid: String!, $after: String) {
  project(fullPath: $project) { issue(iid: $iid) {
    notes(first: 100, after: $after) { nodes { system body author { username } maxAccessLevelOfAuthor } pageInfo { hasNextPage endCursor } }
  } }
}`

func (t issues) Comments(ctx context.Context, key string) ([]tracker.Comment, error) {
	variables := apiclient.Object{"project": t.repo.Path, "iid": tracker.Number(key)}
	notes, err := t.client.Nodes(ctx, queryComments, variables, "project.issue", "notes")
	notes = slices.DeleteFunc(notes, func(note gjson.Result) bool { return note.Get("system").Bool() })
	return apiclient.Map(notes, func(note gjson.Result) tracker.Comment {
		return tracker.Comment{Author: apiclient.LineAt(note, "author.username"), Member: apiclient.GitLabMember(note), Body: apiclient.TextAt(note, "body")}
	}), err
}

const (
	queryMe   = `query Me { currentUser { username } }`
	queryMine = `query Mine($project: ID!, $me: String!, $after: String) {
  project(fullPath: $project) {
    issues(assigneeUsernames: [$me], state: opened, sort: UPDATED_DESC, first: 100, after: $after) {
      nodes { iid title state } pageInfo { hasNextPage endCursor }
    }
  }
}`
)

func (t issues) Mine(ctx context.Context) ([]tracker.Issue, error) {
	me, err := t.client.Query(ctx, queryMe, apiclient.Object{}, "currentUser.username")
	if fault.Is(err, apiclient.CodeNotFound) { // GitLab answers a stranger too, with null
		err = t.client.Transport.LoggedOut()
	}
	if err != nil {
		return nil, err
	}
	nodes, err := t.client.Nodes(ctx, queryMine, apiclient.Object{"project": t.repo.Path, "me": me.String()}, "project", "issues")
	return apiclient.Map(nodes, func(node gjson.Result) tracker.Issue {
		return t.issue(t.prefix+"-"+strconv.FormatInt(node.Get("iid").Int(), 10), node)
	}), apiclient.Missing(err, "Repository %s not found", t.repo.Path)
}

func (t issues) Create(ctx context.Context, title, description string) (tracker.Issue, error) {
	return t.glab.Create(ctx, t.prefix, "issue", "create", "--repo", t.repo.Path, "--title", title, "--description", description)
}
