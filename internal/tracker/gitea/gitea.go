// Package gitea is the issues of a Gitea or a Forgejo.
package gitea

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/tracker"
)

type issues struct {
	client *apiclient.Client
	repo   apiclient.Repo
	prefix string
}

// New is the issues of repo, whose keys start with prefix.
func New(client *apiclient.Client, repo apiclient.Repo, prefix string) tracker.Tracker {
	return issues{client: client, repo: repo, prefix: prefix}
}

func (t issues) path() string { return "repos/" + t.repo.Path + "/issues" }

func (t issues) Issue(ctx context.Context, key string) (tracker.Issue, error) {
	reply, err := t.client.Get(ctx, t.path()+"/"+tracker.Number(key))
	if err != nil {
		return tracker.Issue{}, apiclient.Missing(err, "Issue %s not found in repository %s.", key, t.repo.Path)
	}
	issue := t.summary(reply)
	issue.Key = key
	issue.ID = key
	issue.Assignee = apiclient.LineAt(reply, "assignees.0.login")
	issue.Description = apiclient.TextAt(reply, "body")
	return issue, t.client.Require(reply, "title", "state")
}

func (t issues) summary(reply gjson.Result) tracker.Issue {
	number := strconv.FormatInt(reply.Get("number").Int(), 10)
	return tracker.Issue{
		Key:    t.prefix + "-" + number,
		ID:     t.prefix + "-" + number,
		Title:  apiclient.LineAt(reply, "title"),
		Status: apiclient.LineAt(reply, "state"),
		URL:    t.repo.URL() + "/issues/" + number,
	}
}

func (t issues) Comments(ctx context.Context, key string) ([]tracker.Comment, error) {
	reply, err := t.client.Get(ctx, t.path()+"/"+tracker.Number(key)+"/comments") // a list without pages
	if err != nil {
		return nil, err
	}
	comments, err := t.client.List(reply)
	if len(comments) == 0 {
		return nil, err
	}
	members, err := apiclient.GiteaMembers(ctx, t.client, t.repo)
	return apiclient.Map(comments, func(comment gjson.Result) tracker.Comment {
		author := apiclient.LineAt(comment, "user.login")
		return tracker.Comment{Author: author, Member: slices.Contains(members, author), Body: apiclient.TextAt(comment, "body")}
	}), err
}

func (t issues) Blockers(ctx context.Context, key string) ([]tracker.Blocker, error) {
	all, err := t.client.Numbered(ctx, t.path()+"/"+tracker.Number(key)+"/dependencies", "@this", nil)
	if apiclient.IsMissing(err) { // the repository has dependencies turned off
		return nil, nil
	}
	open := slices.DeleteFunc(all, func(issue gjson.Result) bool { return issue.Get("state").String() != "open" })
	return apiclient.Map(open, func(issue gjson.Result) tracker.Blocker {
		key := tracker.KeyOf(t.repo, t.prefix, apiclient.LineAt(issue, "repository.full_name"), apiclient.LineAt(issue, "number"))
		return tracker.Blocker{Key: key, Title: apiclient.LineAt(issue, "title")}
	}), err
}

func (t issues) Mine(ctx context.Context) ([]tracker.Assigned, error) {
	me, err := t.me(ctx)
	if err != nil {
		return nil, err
	}
	query := url.Values{"state": {"open"}, "type": {"issues"}, "assigned_by": {me}}
	found, err := t.client.Numbered(ctx, t.path()+"?"+query.Encode(), "@this", nil)
	if len(found) == 0 {
		return nil, apiclient.MissingRepo(err, t.repo)
	}
	members, err := apiclient.GiteaMembers(ctx, t.client, t.repo)
	if err != nil {
		return nil, err
	}
	var mine []tracker.Assigned
	for _, reply := range found {
		issue := tracker.Assigned{
			Issue:    t.summary(reply),
			Labels:   apiclient.LinesAt(reply, "labels.#.name"),
			ByMember: slices.Contains(members, apiclient.LineAt(reply, "user.login")),
		}
		if issue.Blockers, err = t.Blockers(ctx, issue.Key); err != nil {
			return nil, err
		}
		mine = append(mine, issue)
	}
	return mine, nil
}

func (t issues) me(ctx context.Context) (login string, err error) {
	me, err := t.client.Get(ctx, "user")
	if err != nil {
		return "", err
	}
	return me.Get("login").String(), t.client.Require(me, "login")
}

func (t issues) Create(ctx context.Context, draft tracker.Draft) (tracker.Issue, error) {
	fields := apiclient.Object{"title": draft.Title, "body": draft.Description}
	if draft.Assign {
		me, err := t.me(ctx)
		if err != nil {
			return tracker.Issue{}, err
		}
		fields["assignees"] = []string{me}
	}
	reply, err := t.client.Do(ctx, http.MethodPost, t.path(), fields)
	if err == nil {
		err = t.client.Require(reply, "number")
	}
	if err != nil {
		return tracker.Issue{}, apiclient.MissingRepo(err, t.repo)
	}
	made := t.summary(reply)
	made.ID = tracker.Number(made.Key)
	if draft.Assign {
		return made, tracker.RequireAssignee(reply)
	}
	return made, nil
}
