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
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/tracker"
)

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
	transport := apiclient.HTTP{Root: site.String() + "/rest/api/3", Authorization: login, Token: token, Variable: variable}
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
	if fault.Is(err, apiclient.CodeNotFound) {
		err = cmp.Or(t.checkLogin(ctx), err)
	}
	if err != nil {
		return tracker.Issue{}, apiclient.Missing(err, "Issue %s not found", key)
	}
	return t.issue(reply), t.client.Require(reply, "key", "fields")
}

// checkLogin is needed because Jira takes a bad token for a visitor, who finds nothing.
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

// Comments counts as members the site's own accounts, and not a help desk's customers or apps.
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
			Member: comment.Get("author.accountType").String() == "atlassian",
			Body:   textOf(comment.Get("body")),
		}
	}), err
}

// Mine picks the project's issues itself, because JQL takes no variables.
func (t issues) Mine(ctx context.Context) ([]tracker.Issue, error) {
	query := url.Values{
		"jql":        {"assignee = currentUser() AND statusCategory != Done ORDER BY updated DESC"},
		"fields":     {"summary,status"},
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
	return slices.DeleteFunc(apiclient.Map(found, t.issue), func(issue tracker.Issue) bool {
		return t.project != "" && !strings.HasPrefix(issue.Key, t.project+"-")
	}), err
}

func (t issues) Create(ctx context.Context, title, description string) (tracker.Issue, error) {
	if t.project == "" {
		return tracker.Issue{}, tracker.NoTeam()
	}
	kind, err := t.issueType(ctx)
	if err != nil {
		return tracker.Issue{}, err
	}
	fields := apiclient.Object{"project": apiclient.Object{"key": t.project}, "issuetype": apiclient.Object{"id": kind}, "summary": title}
	if description != "" {
		fields["description"] = documentOf(description)
	}
	reply, err := t.client.Do(ctx, http.MethodPost, "issue", apiclient.Object{"fields": fields})
	if err != nil {
		return tracker.Issue{}, err
	}
	return t.issue(reply), t.client.Require(reply, "key")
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
