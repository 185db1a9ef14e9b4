// Package issues is iw issue: showing, listing and creating the tracker's issues,
// and making a prompt of one.
package issues

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/hosting"
	"github.com/iterative-works/iw/internal/key"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/tracker"
)

// Report is the result of iw issue.
type Report struct {
	Key         string  `json:"key"`
	ID          string  `json:"id"`
	Title       string  `json:"title"`
	Status      string  `json:"status"`
	Assignee    *string `json:"assignee"`
	Description *string `json:"description"`
	URL         string  `json:"url"`
	// Comments are null unless they were asked for.
	Comments []tracker.Comment `json:"comments"`
}

// Show asks for the named issue, or for the current branch's if name is empty or ".".
func Show(ctx context.Context, p *project.Project, caller *op.Caller, name string, withComments bool) (Report, error) {
	t, err := hosting.FindTracker(ctx, p)
	if err != nil {
		return Report{}, err
	}
	issueKey, err := keyOf(ctx, p, name, t.Prefix)
	if err != nil {
		return Report{}, err
	}
	return fetch(ctx, t, caller, issueKey, withComments)
}

func fetch(ctx context.Context, t hosting.Tracker, caller *op.Caller, issueKey string, withComments bool) (Report, error) {
	issue, err := t.Fetch(ctx, caller, issueKey)
	if err != nil {
		return Report{}, err
	}
	report := Report{Key: issue.Key, ID: issue.ID, Title: issue.Title, Status: issue.Status, URL: issue.URL}
	if issue.Assignee != "" {
		report.Assignee = &issue.Assignee
	}
	if issue.Description != "" || issue.BlankDescription {
		report.Description = &issue.Description
	}
	if !withComments {
		return report, nil
	}
	issues, err := t.Connect(ctx, caller)
	if err != nil {
		return Report{}, err
	}
	comments, err := issues.Comments(ctx, issueKey)
	report.Comments = append([]tracker.Comment{}, comments...)
	return report, err
}

// keyOf fails in the Scala iw's words.
func keyOf(ctx context.Context, p *project.Project, name, prefix string) (string, error) {
	current := name == "" || name == "."
	if parsed, err := key.Parse(name, prefix); err == nil {
		if _, err := project.ReadKey(ctx, p, name); err != nil && !fault.Is(err, key.CodeInvalid) { // another repository's issue
			return "", err
		}
		return parsed, nil
	}
	c, err := p.Find(ctx, name)
	if err == nil && c.TrackerKey() != "" {
		return c.TrackerKey(), nil
	}
	if _, isPull := key.ParsePullURL(name); isPull && err != nil {
		return "", err
	}
	if !current {
		return "", fault.New(key.CodeInvalid, "Invalid issue ID format: %s (expected: TEAM-123). For GitHub/GitLab projects, configure team prefix with 'iw init'.", name)
	}
	branch := p.Repo.BranchAt(ctx, p.Repo.HereOrRoot())
	if named := key.InBranch(branch); named != "" {
		return named, nil
	}
	return "", fault.New(project.CodeMissingKey,
		"Cannot extract issue ID from branch '%s' (expected: TEAM-123 or TEAM-123-description). Configure team prefix with 'iw init' for GitHub/GitLab projects.", branch)
}

// String is the page that the Scala iw prints, followed by any comments.
func (r Report) String() string {
	rule := strings.Repeat("━", 40)
	assignee := "None"
	if r.Assignee != nil {
		assignee = *r.Assignee
	}
	page := fmt.Sprintf("%s\n%s: %s\n%s\n\nStatus:     %s\nAssignee:   %s", rule, r.ID, r.Title, rule, r.Status, assignee)
	if r.Description != nil {
		page += "\n\nDescription:\n" + indented(*r.Description)
	}
	if r.Comments != nil && len(r.Comments) == 0 {
		page += "\n\nNo comments"
	}
	for _, comment := range r.Comments {
		outside := ""
		if !comment.Member {
			outside = " (outside the project)"
		}
		page += fmt.Sprintf("\n\nComment by %s%s:\n%s", comment.Author, outside, indented(comment.Body))
	}
	return page
}

func indented(text string) string {
	return "  " + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n  ")
}

// Entry is a line of iw issue list.
type Entry struct {
	Key    string `json:"key"`
	Title  string `json:"title"`
	Status string `json:"status"`
	URL    string `json:"url"`
	// Started is whether the issue has a worktree.
	Started bool `json:"started"`
	// Worktree is the key of that.
	Worktree string `json:"-"`
}

// List gives the user's open issues.
func List(ctx context.Context, p *project.Project, caller *op.Caller) ([]Entry, error) {
	t, err := hosting.FindTracker(ctx, p)
	if err != nil {
		return nil, err
	}
	issues, err := t.Connect(ctx, caller)
	if err != nil {
		return nil, err
	}
	mine, err := issues.Mine(ctx)
	if err != nil {
		return nil, err
	}
	_ = t.Remember(ctx, mine...) // the list is good even where it cannot be stored
	checkouts, err := p.Checkouts(ctx)
	entries := []Entry{}
	for _, issue := range mine {
		entry := Entry{Key: issue.Key, Title: issue.Title, Status: issue.Status, URL: issue.URL}
		if n := slices.IndexFunc(checkouts, func(c *project.Checkout) bool { return t.SameIssue(c.TrackerKey(), issue.Key) }); n >= 0 {
			entry.Started = true
			entry.Worktree = checkouts[n].Key
		}
		entries = append(entries, entry)
	}
	return entries, err
}

// Created is the result of iw issue create.
type Created struct {
	Key string `json:"key"`
	ID  string `json:"id"`
	URL string `json:"url"`
}

// Create files an issue.
func Create(ctx context.Context, p *project.Project, caller *op.Caller, title, description string) (Created, error) {
	t, err := hosting.FindTracker(ctx, p)
	if err != nil && t.Type == "" {
		return Created{}, err
	}
	var issues tracker.Tracker
	if err == nil {
		issues, err = t.Connect(ctx, caller)
	}
	var issue tracker.Issue
	if err == nil {
		issue, err = issues.Create(ctx, title, description)
	}
	if err != nil {
		return Created{}, fmt.Errorf("Failed to create issue: %w", err) //nolint:staticcheck // the Scala iw's words
	}
	return Created{Key: issue.Key, ID: issue.ID, URL: issue.URL}, nil
}
