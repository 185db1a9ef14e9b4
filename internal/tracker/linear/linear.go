// Package linear is Linear's issues.
package linear

import (
	"context"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/tracker"
)

// Client asks the API at site, with the token in env.
func Client(site apiclient.Site, env []string) (*apiclient.Client, error) {
	return apiclient.WithToken("Linear", site.String(), env, "LINEAR_API_TOKEN", "")
}

type issues struct {
	client *apiclient.Client
	team   string
}

// New is the issues of a team, given by its key or its id. Without one, it is those of all teams.
func New(client *apiclient.Client, team string) tracker.Tracker {
	return issues{client: client, team: team}
}

const queryIssue = `query Issue($key: String!) {
  issue(id: $key) { identifier title state { name } assignee { displayName } description url }
}`

func (t issues) Issue(ctx context.Context, key string) (tracker.Issue, error) {
	reply, err := t.client.Query(ctx, queryIssue, apiclient.Object{"key": key}, "issue")
	if err != nil {
		return tracker.Issue{}, apiclient.Missing(err, "Issue not found")
	}
	return issueOf(reply), t.client.Require(reply, "identifier", "title", "state")
}

func issueOf(node gjson.Result) tracker.Issue {
	return tracker.Issue{
		Key:         apiclient.LineAt(node, "identifier"),
		ID:          apiclient.LineAt(node, "identifier"),
		Title:       apiclient.LineAt(node, "title"),
		Status:      apiclient.LineAt(node, "state.name"),
		Assignee:    apiclient.LineAt(node, "assignee.displayName"),
		Description: apiclient.TextAt(node, "description"),
		URL:         apiclient.LineAt(node, "url"),
	}
}

const queryComments = `query Comments($key: String!, $after: String) {
  issue(id: $key) {
    comments(first: 100, after: $after) {
      nodes { body createdAt user { displayName app } externalUser { displayName } } pageInfo { hasNextPage endCursor }
    }
  }
}`

// Comments counts as members the people of the workspace. Others write through
// an integration, such as a linked GitHub issue or a support desk.
func (t issues) Comments(ctx context.Context, key string) ([]tracker.Comment, error) {
	nodes, err := t.client.Nodes(ctx, queryComments, apiclient.Object{"key": key}, "issue", "comments")
	slices.SortStableFunc(nodes, func(a, b gjson.Result) int { return a.Get("createdAt").Time().Compare(b.Get("createdAt").Time()) })
	return apiclient.Map(nodes, func(node gjson.Result) tracker.Comment {
		comment := tracker.Comment{Author: apiclient.LineAt(node, "externalUser.displayName"), Body: apiclient.TextAt(node, "body")}
		if comment.Author == "" && node.Get("user").IsObject() {
			comment.Author = apiclient.LineAt(node, "user.displayName")
			comment.Member = !node.Get("user.app").Bool()
		}
		return comment
	}), err
}

// closedStates are the types of state in which an issue needs no more work.
var closedStates = []string{"completed", "canceled", "duplicate"}

// The source of a relation of the type "blocks" is the blocker, so blockers are among an issue's inverse relations.
const (
	relations     = `nodes { type issue { identifier title state { type } } } pageInfo { hasNextPage endCursor }`
	queryBlockers = `query Blockers($key: String!, $after: String) {
  issue(id: $key) { inverseRelations(first: 100, after: $after) { ` + relations + ` } }
}`
)

func (t issues) Blockers(ctx context.Context, key string) ([]tracker.Blocker, error) {
	nodes, err := t.client.Nodes(ctx, queryBlockers, apiclient.Object{"key": key}, "issue", "inverseRelations")
	return openBlockers(nodes), err
}

func openBlockers(relations []gjson.Result) (blockers []tracker.Blocker) {
	for _, relation := range relations {
		source := relation.Get("issue")
		if relation.Get("type").String() == "blocks" && !slices.Contains(closedStates, source.Get("state.type").String()) {
			blockers = append(blockers, tracker.Blocker{Key: apiclient.LineAt(source, "identifier"), Title: apiclient.LineAt(source, "title")})
		}
	}
	return blockers
}

// queryMine has small pages, since Linear limits the product of the sizes of nested lists.
const queryMine = `query Mine($filter: IssueFilter!, $after: String) {
  viewer {
    assignedIssues(filter: $filter, orderBy: updatedAt, first: 50, after: $after) {
      nodes {
        identifier title state { name } url creator { app } externalUserCreator { id } asksExternalUserRequester { id }
        labels(first: 50) { nodes { name } } inverseRelations(first: 10) { ` + relations + ` }
      }
      pageInfo { hasNextPage endCursor }
    }
  }
}`

func (t issues) Mine(ctx context.Context) ([]tracker.Assigned, error) {
	filter := apiclient.Object{"state": apiclient.Object{"type": apiclient.Object{"nin": closedStates}}}
	if t.team != "" {
		filter["team"] = t.teamFilter()
	}
	nodes, err := t.client.Nodes(ctx, queryMine, apiclient.Object{"filter": filter}, "viewer", "assignedIssues")
	if err != nil {
		return nil, err
	}
	var mine []tracker.Assigned
	for _, node := range nodes {
		issue := tracker.Assigned{
			Issue:    issueOf(node),
			Labels:   apiclient.LinesAt(node, "labels.nodes.#.name"),
			Blockers: openBlockers(node.Get("inverseRelations.nodes").Array()),
			ByMember: byMember(node),
		}
		if node.Get("inverseRelations.pageInfo.hasNextPage").Bool() {
			if issue.Blockers, err = t.Blockers(ctx, issue.Key); err != nil {
				return nil, err
			}
		}
		mine = append(mine, issue)
	}
	return mine, nil
}

func byMember(issue gjson.Result) bool {
	byPerson := issue.Get("creator").IsObject() && !issue.Get("creator.app").Bool()
	forOutsider := issue.Get("externalUserCreator").IsObject() || issue.Get("asksExternalUserRequester").IsObject()
	return byPerson && !forOutsider
}

func (t issues) teamIsID() bool { return strings.Contains(t.team, "-") }

func (t issues) teamFilter() apiclient.Object {
	if t.teamIsID() {
		return apiclient.Object{"id": apiclient.Object{"eq": t.team}}
	}
	return apiclient.Object{"key": apiclient.Object{"eqIgnoreCase": t.team}}
}

const (
	queryMe        = `query Me { viewer { id } }`
	queryTeam      = `query Team($filter: TeamFilter!) { teams(filter: $filter, first: 1) { nodes { id } } }`
	mutationCreate = `mutation Create($input: IssueCreateInput!) { issueCreate(input: $input) { issue { identifier url } } }`
)

func (t issues) Create(ctx context.Context, draft tracker.Draft) (tracker.Issue, error) {
	team, err := t.teamID(ctx)
	if err != nil {
		return tracker.Issue{}, err
	}
	input := apiclient.Object{"teamId": team, "title": draft.Title, "description": draft.Description}
	if draft.Assign {
		me, err := t.client.Query(ctx, queryMe, apiclient.Object{}, "viewer.id")
		if err != nil {
			return tracker.Issue{}, err
		}
		input["assigneeId"] = me.String()
	}
	reply, err := t.client.Query(ctx, mutationCreate, apiclient.Object{"input": input}, "issueCreate.issue")
	return issueOf(reply), err
}

func (t issues) teamID(ctx context.Context) (string, error) {
	switch {
	case t.team == "":
		return "", tracker.NoTeam()
	case t.teamIsID():
		return t.team, nil
	}
	id, err := t.client.Query(ctx, queryTeam, apiclient.Object{"filter": t.teamFilter()}, "teams.nodes.0.id")
	return id.String(), apiclient.Missing(err, "Team '%s' not found", t.team)
}
