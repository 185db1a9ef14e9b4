// Package jira is Jira Cloud's issues.
package jira

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/tracker"
)

const apiPath = "/rest/api/3"

// Client asks site, with the email address and the token in env.
func Client(site apiclient.Site, env []string) (*apiclient.Client, error) {
	const variable = "JIRA_API_TOKEN"
	token, err := apiclient.Token(env, variable)
	if err != nil {
		return nil, err
	}
	email, err := apiclient.Token(env, "JIRA_EMAIL")
	if err != nil {
		return nil, err
	}
	login := "Basic " + base64.StdEncoding.EncodeToString([]byte(email+":"+token))
	transport := apiclient.HTTP{Root: site.String() + apiPath, Authorization: login, Token: token, Variable: variable}
	if strings.HasSuffix(site.Hostname(), ".atlassian.net") {
		return &apiclient.Client{Name: "Jira", Transport: &cloud{HTTP: transport, site: site.Origin(), gateway: gateway}}, nil
	}
	return &apiclient.Client{Name: "Jira", Transport: transport}, nil
}

type issues struct {
	client  *apiclient.Client
	site    apiclient.Site
	project string
}

// New is the issues of the project with this key. Without one, it is those of all.
func New(client *apiclient.Client, site apiclient.Site, project string) tracker.Tracker {
	return issues{client: client, site: site, project: strings.ToUpper(project)}
}

func (t issues) Issue(ctx context.Context, key string) (tracker.Issue, error) {
	reply, err := t.client.Get(ctx, "issue/"+url.PathEscape(key)+"?fields=summary,status,assignee,description")
	if apiclient.IsMissing(err) {
		err = cmp.Or(t.checkLogin(ctx), err)
	}
	if err != nil {
		return tracker.Issue{}, apiclient.Missing(err, "Issue %s not found", key)
	}
	return t.issue(reply), t.client.Require(reply, "key", "fields")
}

// checkLogin fails if the token is bad. Other requests do not: Jira treats them as anonymous, and finds nothing.
func (t issues) checkLogin(ctx context.Context) error {
	_, err := t.client.Get(ctx, "myself")
	return err
}

func (t issues) issue(reply gjson.Result) tracker.Issue {
	key := apiclient.LineAt(reply, "key")
	return tracker.Issue{
		Key:         key,
		ID:          key,
		Title:       apiclient.LineAt(reply, "fields.summary"),
		Status:      apiclient.LineAt(reply, "fields.status.name"),
		Assignee:    apiclient.LineAt(reply, "fields.assignee.displayName"),
		Description: textOf(reply.Get("fields.description")),
		URL:         t.site.String() + "/browse/" + key,
	}
}

// isMember counts as members the site's own accounts, and not a help desk's customers or apps.
func isMember(user gjson.Result) bool { return user.Get("accountType").String() == "atlassian" }

func (t issues) Comments(ctx context.Context, key string) ([]tracker.Comment, error) {
	comments, err := t.client.All(func(start string) (apiclient.Page, error) {
		reply, err := t.client.Get(ctx, "issue/"+url.PathEscape(key)+"/comment?orderBy=created&maxResults=100&startAt="+cmp.Or(start, "0"))
		page := apiclient.Page{Items: reply.Get("comments").Array()}
		if end := reply.Get("startAt").Int() + int64(len(page.Items)); len(page.Items) > 0 && end < reply.Get("total").Int() {
			page.Next = strconv.FormatInt(end, 10)
		}
		return page, err
	})
	return apiclient.Map(comments, func(comment gjson.Result) tracker.Comment {
		return tracker.Comment{
			Author: apiclient.LineAt(comment, "author.displayName"),
			Member: isMember(comment.Get("author")),
			Body:   textOf(comment.Get("body")),
		}
	}), err
}

func (t issues) Blockers(ctx context.Context, key string) ([]tracker.Blocker, error) {
	reply, err := t.client.Get(ctx, "issue/"+url.PathEscape(key)+"?fields=issuelinks")
	return openBlockers(reply), err
}

// openBlockers reads the links of the type Blocks, whose inward issue is the one that this one "is blocked by".
func openBlockers(issue gjson.Result) (blockers []tracker.Blocker) {
	for _, link := range issue.Get("fields.issuelinks").Array() {
		blocks := link.Get("type.name").String() == "Blocks" || link.Get("type.inward").String() == "is blocked by"
		other := link.Get("inwardIssue")
		if blocks && other.Exists() && other.Get("fields.status.statusCategory.key").String() != "done" {
			blockers = append(blockers, tracker.Blocker{Key: apiclient.LineAt(other, "key"), Title: apiclient.LineAt(other, "fields.summary")})
		}
	}
	return blockers
}

// Mine filters by project here rather than in the query, because JQL has no variables to keep the project's name
// from being read as syntax.
func (t issues) Mine(ctx context.Context) ([]tracker.Assigned, error) {
	query := url.Values{
		"jql":        {"assignee = currentUser() AND statusCategory != Done ORDER BY updated DESC"},
		"fields":     {"summary,status,labels,issuelinks,creator"},
		"maxResults": {"100"},
	}
	found, err := t.client.All(func(token string) (apiclient.Page, error) {
		if token != "" {
			query.Set("nextPageToken", token)
		}
		reply, err := t.client.Get(ctx, "search/jql?"+query.Encode())
		return apiclient.Page{Items: reply.Get("issues").Array(), Next: reply.Get("nextPageToken").String()}, err
	})
	if err == nil && len(found) == 0 {
		err = t.checkLogin(ctx)
	}
	found = slices.DeleteFunc(found, func(reply gjson.Result) bool {
		return t.project != "" && !strings.HasPrefix(reply.Get("key").String(), t.project+"-")
	})
	return apiclient.Map(found, func(reply gjson.Result) tracker.Assigned {
		return tracker.Assigned{
			Issue:    t.issue(reply),
			Labels:   apiclient.LinesAt(reply, "fields.labels"),
			Blockers: openBlockers(reply),
			ByMember: isMember(reply.Get("fields.creator")),
		}
	}), err
}

func (t issues) Create(ctx context.Context, draft tracker.Draft) (tracker.Issue, error) {
	if t.project == "" {
		return tracker.Issue{}, tracker.NoTeam()
	}
	kind, err := t.issueType(ctx)
	if err != nil {
		return tracker.Issue{}, err
	}
	fields := apiclient.Object{"project": apiclient.Object{"key": t.project}, "issuetype": apiclient.Object{"id": kind}, "summary": draft.Title}
	if draft.Description != "" {
		fields["description"] = documentOf(draft.Description)
	}
	reply, err := t.client.Do(ctx, http.MethodPost, "issue", apiclient.Object{"fields": fields})
	if err == nil {
		err = t.client.Require(reply, "key")
	}
	if err != nil {
		return tracker.Issue{}, err
	}
	made := t.issue(reply)
	if draft.Assign {
		return made, t.assignToMe(ctx, made.Key)
	}
	return made, nil
}

// assignToMe is a request of its own, since Jira refuses a new issue's assignee if the project's form for new issues lacks that field.
func (t issues) assignToMe(ctx context.Context, key string) error {
	me, err := t.client.Get(ctx, "myself")
	if err != nil {
		return err
	}
	_, err = t.client.Do(ctx, http.MethodPut, "issue/"+url.PathEscape(key)+"/assignee", apiclient.Object{"accountId": me.Get("accountId").String()})
	return err
}

// issueType is the id of the project's Task, or else of its first type on that level.
func (t issues) issueType(ctx context.Context) (string, error) {
	project, err := t.client.Get(ctx, "project/"+url.PathEscape(t.project))
	if err != nil {
		return "", apiclient.Missing(err, "Project '%s' not found", t.project)
	}
	id := cmp.Or(project.Get(`issueTypes.#(name=="Task").id`).String(), project.Get(`issueTypes.#(hierarchyLevel==0).id`).String())
	if id == "" {
		return "", t.client.Malformed("the project has no issue types")
	}
	return id, nil
}
