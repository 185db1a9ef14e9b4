// Package tracker is what iw needs of an issue tracker. Each service has a folder
// below this one, and passes the suite in trackertest.
package tracker

import (
	"context"
	"strings"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/tidwall/gjson"
)

// CodeNotConfigured is a tracker that the configuration does not name, or not in full.
const CodeNotConfigured fault.Code = "tracker_not_configured"

// NoTeam is the error for creating an issue where the tracker has to be told its team.
func NoTeam() error {
	return fault.New(CodeNotConfigured, "tracker.team is not set").WithHint("Set it to the key of the team or project, as SHOP for SHOP-12")
}

// Tracker is one project's issues. All text that it returns has been through apiclient.Text or apiclient.Line.
type Tracker interface {
	Issue(ctx context.Context, key string) (Issue, error)
	// Comments are the oldest first, without the tracker's own notes.
	Comments(ctx context.Context, key string) ([]Comment, error)
	// Blockers are the open issues that block this one. A server without that feature gives none.
	Blockers(ctx context.Context, key string) ([]Blocker, error)
	// Mine lists the open issues that are assigned to the user.
	Mine(ctx context.Context) ([]Assigned, error)
	// Create returns the new issue's ID, Key and URL. If the issue was made but could
	// not be assigned, it returns them along with the error.
	Create(ctx context.Context, draft Draft) (Issue, error)
}

// Issue is a tracker's issue.
type Issue struct {
	// Key is iw's name for it, and ID is the one to show, which may be a bare number.
	Key, ID string
	Title   string
	// Status is in the tracker's own words.
	Status      string
	Assignee    string
	Description string
	// BlankDescription is set where the tracker tells an empty description from none.
	BlankDescription bool
	URL              string
}

// Assigned is an issue in the user's list. It has no Assignee and no Description.
type Assigned struct {
	Issue
	Labels   []string
	Blockers []Blocker
	// ByMember is whether its author belongs to the project.
	ByMember bool
}

// Blocker is an open issue that has to be done before another.
type Blocker struct {
	// Key reads owner/repo#12 for an issue of another repository.
	Key   string `json:"key"`
	Title string `json:"title"`
}

// Draft is an issue to create.
type Draft struct {
	Title, Description string
	// Assign makes the user its assignee.
	Assign bool
}

// Comment is a remark on an issue.
type Comment struct {
	Author string `json:"author"`
	// Member is whether the author belongs to the project.
	Member bool   `json:"member"`
	Body   string `json:"body"`
}

// Number is the 12 of SHOP-12, by which GitHub, GitLab and Gitea know the issue.
func Number(key string) string { return key[strings.LastIndex(key, "-")+1:] }

// KeyOf names the issue with this number in the repository at path, for a project
// whose own issues are in repo and have keys with prefix.
func KeyOf(repo apiclient.Repo, prefix, path, number string) string {
	if strings.EqualFold(path, repo.Path) {
		return prefix + "-" + number
	}
	return path + "#" + number
}

// LacksField reports whether GitHub or GitLab has refused a query because its version
// or edition has no such field.
func LacksField(err error, field string) bool {
	return err != nil && strings.Contains(err.Error(), "'"+field+"' doesn't exist")
}

// RequireAssignee checks an issue that a forge has sent back. GitHub, GitLab and Gitea
// all ignore an assignee, without an error, if the login may not set one.
func RequireAssignee(issue gjson.Result) error {
	if issue.Get("assignees.0").Exists() {
		return nil
	}
	return fault.New(apiclient.CodeRefused, "Your login may not assign issues in this repository").
		WithHint("Ask a maintainer to assign it to you")
}
