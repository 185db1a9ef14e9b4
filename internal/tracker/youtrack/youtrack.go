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
	assignee := assigneeField(reply).Get("value")
	return tracker.Issue{
		Key:         key,
		ID:          key,
		Title:       apiclient.LineAt(reply, "summary"),
		Status:      cmp.Or(apiclient.LineAt(stateField(reply), "value.name"), "Unknown"),
		Assignee:    cmp.Or(apiclient.LineAt(assignee, "fullName"), apiclient.LineAt(assignee, "0.fullName")),
		Description: apiclient.TextAt(reply, "description"),
		URL:         t.site.String() + "/issue/" + key,
	}
}

func stateField(issue gjson.Result) gjson.Result {
	return customField(issue, "State", "StateIssueCustomField", "StateMachineIssueCustomField")
}

func assigneeField(issue gjson.Result) gjson.Result {
	return customField(issue, "Assignee", "SingleUserIssueCustomField", "MultiUserIssueCustomField")
}

// customField is the field of this name, or else the first of one of the types,
// because projects rename and translate their fields.
func customField(issue gjson.Result, name string, types ...string) gjson.Result {
	fields := issue.Get("customFields").Array()
	i := slices.IndexFunc(fields, func(field gjson.Result) bool { return field.Get("name").String() == name })
	if i < 0 {
		i = slices.IndexFunc(fields, func(field gjson.Result) bool { return slices.Contains(types, field.Get("$type").String()) })
	}
	if i < 0 {
		return gjson.Result{}
	}
	return fields[i]
}

// assignableUsers is the part of a custom field that isMember needs.
const assignableUsers = "projectCustomField(bundle(aggregatedUsers(login)))"

// isMember counts as members those to whom the issue can be assigned, since
// anybody can have an account on a public YouTrack.
func isMember(user, issue gjson.Result) bool {
	logins := apiclient.LinesAt(assigneeField(issue), "projectCustomField.bundle.aggregatedUsers.#.login")
	return slices.Contains(logins, apiclient.LineAt(user, "login"))
}

func (t issues) Comments(ctx context.Context, key string) ([]tracker.Comment, error) {
	path := "issues/" + url.PathEscape(key)
	comments, err := t.list(ctx, path+"/comments", url.Values{"fields": {"text,deleted,author(login,fullName)"}})
	comments = slices.DeleteFunc(comments, func(comment gjson.Result) bool { return comment.Get("deleted").Bool() })
	if len(comments) == 0 {
		return nil, err
	}
	issue, err := t.client.Get(ctx, path+"?fields=customFields(name,"+assignableUsers+")")
	return apiclient.Map(comments, func(comment gjson.Result) tracker.Comment {
		return tracker.Comment{
			Author: apiclient.LineAt(comment, "author.fullName"),
			Member: isMember(comment.Get("author"), issue),
			Body:   apiclient.TextAt(comment, "text"),
		}
	}), err
}

const links = "links(direction,linkType(sourceToTarget,targetToSource),issues(idReadable,summary,resolved))"

func (t issues) Blockers(ctx context.Context, key string) ([]tracker.Blocker, error) {
	reply, err := t.client.Get(ctx, "issues/"+url.PathEscape(key)+"?fields="+links)
	return openBlockers(reply), err
}

// openBlockers follows YouTrack's own link "depends on", and the one that an import from Jira brings.
func openBlockers(issue gjson.Result) (blockers []tracker.Blocker) {
	for _, link := range issue.Get("links").Array() {
		relation := link.Get("linkType.sourceToTarget").String()
		if link.Get("direction").String() == "INWARD" {
			relation = link.Get("linkType.targetToSource").String()
		}
		if relation != "depends on" && relation != "is blocked by" {
			continue
		}
		for _, other := range link.Get("issues").Array() {
			if other.Get("resolved").Type == gjson.Null {
				blockers = append(blockers, tracker.Blocker{Key: apiclient.LineAt(other, "idReadable"), Title: apiclient.LineAt(other, "summary")})
			}
		}
	}
	return blockers
}

// Mine filters by project here rather than in the query, because YouTrack has no variables to keep the project's
// name from being read as syntax.
func (t issues) Mine(ctx context.Context) ([]tracker.Assigned, error) {
	const fields = "idReadable,summary,project(id,shortName),reporter(login),tags(name),customFields(name,value(name)," + assignableUsers + ")," + links
	found, err := t.list(ctx, "issues", url.Values{"query": {"for: me #Unresolved"}, "fields": {fields}})
	found = slices.DeleteFunc(found, func(issue gjson.Result) bool { return t.project != "" && !t.isProject(issue.Get("project")) })
	return apiclient.Map(found, func(reply gjson.Result) tracker.Assigned {
		issue := t.issue(reply)
		issue.Assignee = ""
		return tracker.Assigned{
			Issue:    issue,
			Labels:   apiclient.LinesAt(reply, "tags.#.name"),
			Blockers: openBlockers(reply),
			ByMember: isMember(reply.Get("reporter"), reply),
		}
	}), err
}

func (t issues) isProject(project gjson.Result) bool {
	return project.Get("id").String() == t.project || strings.EqualFold(project.Get("shortName").String(), t.project)
}

func (t issues) Create(ctx context.Context, draft tracker.Draft) (tracker.Issue, error) {
	id, err := t.projectID(ctx)
	if err != nil {
		return tracker.Issue{}, err
	}
	body := apiclient.Object{"project": apiclient.Object{"id": id}, "summary": draft.Title, "description": draft.Description}
	reply, err := t.client.Do(ctx, http.MethodPost, "issues?fields=idReadable", body)
	if err == nil {
		err = t.client.Require(reply, "idReadable")
	}
	if err != nil {
		return tracker.Issue{}, err
	}
	made := t.issue(reply)
	if draft.Assign { // a command needs neither the field's name nor the user's
		command := apiclient.Object{"query": "for me", "issues": []apiclient.Object{{"idReadable": made.Key}}}
		_, err = t.client.Do(ctx, http.MethodPost, "commands", command)
	}
	return made, err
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
