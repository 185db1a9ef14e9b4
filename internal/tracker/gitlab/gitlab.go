// Package gitlab is GitLab's issues, through glab.
package gitlab

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path"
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

// blockedBy needs no pages, since GitLab allows an issue 100 links. The Community Edition lacks the field.
const (
	blockedBy     = `blockedByIssues(first: 100) { nodes { reference(full: true) title state } }`
	queryBlockers = `query Blockers($project: ID!, $iid: String!) { project(fullPath: $project) { issue(iid: $iid) { ` + blockedBy + ` } } }`
)

func (t issues) Blockers(ctx context.Context, key string) ([]tracker.Blocker, error) {
	issue, err := t.client.Query(ctx, queryBlockers, apiclient.Object{"project": t.repo.Path, "iid": tracker.Number(key)}, "project.issue")
	if tracker.LacksField(err, "blockedByIssues") {
		return nil, nil
	}
	return t.openBlockers(issue), err
}

func (t issues) openBlockers(issue gjson.Result) []tracker.Blocker {
	return apiclient.Map(issue.Get(`blockedByIssues.nodes.#(state=="opened")#`).Array(), func(node gjson.Result) tracker.Blocker {
		project, number, _ := strings.Cut(apiclient.LineAt(node, "reference"), "#")
		return tracker.Blocker{Key: tracker.KeyOf(t.repo, t.prefix, project, number), Title: apiclient.LineAt(node, "title")}
	})
}

const queryMine = `query Mine($project: ID!, $me: String!, $after: String) {
  project(fullPath: $project) {
    issues(assigneeUsernames: [$me], state: opened, sort: UPDATED_DESC, first: 100, after: $after) {
      nodes { iid title state author { id } labels(first: 100) { nodes { title } } ` + blockedBy + ` }
      pageInfo { hasNextPage endCursor }
    }
  }
}`

func (t issues) Mine(ctx context.Context) ([]tracker.Assigned, error) {
	me, err := t.me(ctx)
	if err != nil {
		return nil, err
	}
	variables := apiclient.Object{"project": t.repo.Path, "me": me.Get("username").String()}
	nodes, err := t.client.Nodes(ctx, queryMine, variables, "project", "issues")
	if tracker.LacksField(err, "blockedByIssues") {
		nodes, err = t.client.Nodes(ctx, strings.Replace(queryMine, blockedBy, "", 1), variables, "project", "issues")
	}
	if err != nil {
		return nil, apiclient.MissingRepo(err, t.repo)
	}
	members, err := t.membersAmongAuthors(ctx, nodes)
	return apiclient.Map(nodes, func(node gjson.Result) tracker.Assigned {
		return tracker.Assigned{
			Issue:    t.issue(t.prefix+"-"+strconv.FormatInt(node.Get("iid").Int(), 10), node),
			Labels:   apiclient.LinesAt(node, "labels.nodes.#.title"),
			Blockers: t.openBlockers(node),
			ByMember: members[userID(node.Get("author"))],
		}
	}), err
}

// membersAmongAuthors asks once for each author, because an issue, unlike a note, does not have its author's role.
func (t issues) membersAmongAuthors(ctx context.Context, nodes []gjson.Result) (map[int]bool, error) {
	const guestLevel = 10
	members := map[int]bool{}
	for _, node := range nodes {
		author := userID(node.Get("author"))
		if _, asked := members[author]; asked {
			continue
		}
		member, err := t.client.Get(ctx, t.projectPath()+"/members/all/"+strconv.Itoa(author))
		if err != nil && !apiclient.IsMissing(err) {
			return nil, err
		}
		members[author] = member.Get("access_level").Int() >= guestLevel
	}
	return members, nil
}

func (t issues) projectPath() string { return "projects/" + url.PathEscape(t.repo.Path) }

// userID is the number that ends a user's GraphQL id, gid://gitlab/User/12.
func userID(user gjson.Result) int {
	id, _ := strconv.Atoi(path.Base(user.Get("id").String()))
	return id
}

const queryMe = `query Me { currentUser { id username } }`

func (t issues) me(ctx context.Context) (gjson.Result, error) {
	me, err := t.client.Query(ctx, queryMe, apiclient.Object{}, "currentUser")
	if apiclient.IsMissing(err) { // GitLab answers a stranger too, with null
		err = t.client.Transport.LoggedOut()
	}
	return me, err
}

func (t issues) Create(ctx context.Context, draft tracker.Draft) (tracker.Issue, error) {
	made, err := t.glab.Create(ctx, t.prefix, "issue", "create", "--repo", t.repo.Path, "--title", draft.Title, "--description", draft.Description)
	if err != nil || !draft.Assign {
		return made, err
	}
	me, err := t.me(ctx)
	if err != nil {
		return made, err
	}
	reply, err := t.client.Do(ctx, http.MethodPut, t.projectPath()+"/issues/"+made.ID, apiclient.Object{"assignee_ids": []int{userID(me)}})
	if err != nil {
		return made, err
	}
	return made, tracker.RequireAssignee(reply)
}
