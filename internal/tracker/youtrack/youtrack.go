// Package youtrack is YouTrack's issues.
package youtrack

import (
	"cmp"
	"context"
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

// Client asks site, with the token in env.
func Client(site apiclient.Site, env []string) (*apiclient.Client, error) {
	return apiclient.WithToken("YouTrack", site.String()+"/api", env, "YOUTRACK_API_TOKEN", "Bearer ")
}

type issues struct {
	client  *apiclient.Client
	site    apiclient.Site
	project string
}

// New is the issues of a project, given by its short name or its id. Without one, it is those of all.
func New(client *apiclient.Client, site apiclient.Site, project string) tracker.Tracker {
	return issues{client: client, site: site, project: project}
}

func (t issues) Issue(ctx context.Context, key string) (tracker.Issue, error) {
	reply, err := t.client.Get(ctx, "issues/"+url.PathEscape(key)+"?fields=idReadable,summary,customFields(name,value(name,fullName)),description")
	if err != nil {
		return tracker.Issue{}, apiclient.Missing(err, "Issue %s not found", key)
	}
	return t.issue(reply), t.client.Require(reply, "idReadable", "summary", "customFields")
}

func (t issues) issue(reply gjson.Result) tracker.Issue {
	key := apiclient.LineAt(reply, "idReadable")
	assignee := reply.Get(`customFields.#(name=="Assignee").value`)
	return tracker.Issue{
		Key:         key,
		ID:          key,
		Title:       apiclient.LineAt(reply, "summary"),
		Status:      cmp.Or(apiclient.LineAt(reply, `customFields.#(name=="State").value.name`), "Unknown"),
		Assignee:    cmp.Or(apiclient.LineAt(assignee, "fullName"), apiclient.LineAt(assignee, "0.fullName")),
		Description: apiclient.TextAt(reply, "description"),
		URL:         t.site.String() + "/issue/" + key,
	}
}

// Comments counts as members those to whom the issue can be assigned, since
// anybody can have an account on a public YouTrack.
func (t issues) Comments(ctx context.Context, key string) ([]tracker.Comment, error) {
	path := "issues/" + url.PathEscape(key)
	comments, err := t.list(ctx, path+"/comments", url.Values{"fields": {"text,deleted,author(login,fullName)"}})
	comments = slices.DeleteFunc(comments, func(comment gjson.Result) bool { return comment.Get("deleted").Bool() })
	if len(comments) == 0 {
		return nil, err
	}
	fields, err := t.client.Get(ctx, path+"?fields=customFields(name,projectCustomField(bundle(aggregatedUsers(login))))")
	logins := fields.Get(`customFields.#(name=="Assignee").projectCustomField.bundle.aggregatedUsers.#.login`)
	members := apiclient.Map(logins.Array(), gjson.Result.String)
	return apiclient.Map(comments, func(comment gjson.Result) tracker.Comment {
		return tracker.Comment{
			Author: apiclient.LineAt(comment, "author.fullName"),
			Member: slices.Contains(members, comment.Get("author.login").String()),
			Body:   apiclient.TextAt(comment, "text"),
		}
	}), err
}

// Mine picks the project's issues itself, because YouTrack's queries take no variables.
func (t issues) Mine(ctx context.Context) ([]tracker.Issue, error) {
	query := url.Values{"query": {"for: me #Unresolved"}, "fields": {"idReadable,summary,customFields(name,value(name)),project(id,shortName)"}}
	found, err := t.list(ctx, "issues", query)
	found = slices.DeleteFunc(found, func(issue gjson.Result) bool { return t.project != "" && !t.isProject(issue.Get("project")) })
	return apiclient.Map(found, func(reply gjson.Result) tracker.Issue {
		issue := t.issue(reply)
		issue.Assignee = ""
		return issue
	}), err
}

func (t issues) isProject(project gjson.Result) bool {
	return project.Get("id").String() == t.project || strings.EqualFold(project.Get("shortName").String(), t.project)
}

func (t issues) Create(ctx context.Context, title, description string) (tracker.Issue, error) {
	id, err := t.projectID(ctx)
	if err != nil {
		return tracker.Issue{}, err
	}
	body := apiclient.Object{"project": apiclient.Object{"id": id}, "summary": title, "description": description}
	reply, err := t.client.Do(ctx, http.MethodPost, "issues?fields=idReadable", body)
	if err != nil {
		return tracker.Issue{}, err
	}
	return t.issue(reply), t.client.Require(reply, "idReadable")
}

func (t issues) projectID(ctx context.Context) (string, error) {
	switch {
	case t.project == "":
		return "", tracker.NoTeam()
	case strings.Trim(t.project, "0123456789") == "-": // an id reads 0-12
		return t.project, nil
	}
	projects, err := t.list(ctx, "admin/projects", url.Values{"fields": {"id,shortName"}})
	if err != nil {
		return "", err
	}
	i := slices.IndexFunc(projects, t.isProject)
	if i < 0 {
		return "", fault.New(apiclient.CodeNotFound, "Project '%s' not found", t.project).
			WithHint("Check tracker.team, and that your YouTrack login may see the project")
	}
	return projects[i].Get("id").String(), nil
}

// list follows $skip up to an empty page, since a server may cap $top.
func (t issues) list(ctx context.Context, path string, query url.Values) ([]gjson.Result, error) {
	seen := 0
	query.Set("$top", "100")
	return t.client.All(func(skip string) (apiclient.Page, error) {
		query.Set("$skip", cmp.Or(skip, "0"))
		reply, err := t.client.Get(ctx, path+"?"+query.Encode())
		if err != nil {
			return apiclient.Page{}, err
		}
		items, err := t.client.List(reply)
		if len(items) == 0 {
			return apiclient.Page{}, err
		}
		seen += len(items)
		return apiclient.Page{Items: items, Next: strconv.Itoa(seen)}, nil
	})
}
