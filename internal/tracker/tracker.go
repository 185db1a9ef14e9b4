// Package tracker is what iw needs of an issue tracker. Each service has a folder
// below this one, and passes the suite in trackertest.
package tracker

import (
	"context"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
)

// CodeNotConfigured is a tracker that the configuration does not name, or not in full.
const CodeNotConfigured fault.Code = "tracker_not_configured"

// NoTeam is the error for creating an issue where the tracker has to be told its team.
func NoTeam() error {
	return fault.New(CodeNotConfigured, "tracker.team is not set").WithHint("Set it to the key of the team or project, as SHOP for SHOP-12")
}

// Tracker is one project's issues. All text that it returns has been through
// service.Text or service.Line.
type Tracker interface {
	Issue(ctx context.Context, key string) (Issue, error)
	// Comments are the oldest first, without the tracker's own notes.
	Comments(ctx context.Context, key string) ([]Comment, error)
	// Mine lists the open issues that are assigned to the user, without Assignee and Description.
	Mine(ctx context.Context) ([]Issue, error)
	// Create returns the new issue's ID, Key and URL.
	Create(ctx context.Context, title, description string) (Issue, error)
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

// Comment is a remark on an issue.
type Comment struct {
	Author string `json:"author"`
	// Member is whether the author belongs to the project.
	Member bool   `json:"member"`
	Body   string `json:"body"`
}

// Number is the part of a key that a tracker without keys knows an issue by.
func Number(key string) string { return key[strings.LastIndex(key, "-")+1:] }
