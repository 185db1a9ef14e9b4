// Package issues is iw issue: showing, listing and creating the tracker's issues,
// and making a prompt of one.
package issues

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/tracker"
	"github.com/iterative-works/iw/internal/ui"
)

// Tracker is a project's tracker, as hosting.FindTracker gives it.
type Tracker interface {
	Connect(ctx context.Context, caller *op.Caller) (tracker.Tracker, error)
	// SameIssue reports whether a checkout's key and the tracker's stand for one issue.
	SameIssue(own, issueKey string) bool
}

// Report is the result of iw issue.
type Report struct {
	Key         string  `json:"key"`
	ID          string  `json:"id"`
	Title       string  `json:"title"`
	Status      string  `json:"status"`
	Assignee    *string `json:"assignee"`
	Description *string `json:"description"`
	URL         string  `json:"url"`
	// Blockers and Comments are null unless they were asked for. Blockers are also null if that failed.
	Blockers []tracker.Blocker `json:"blockers"`
	Comments []tracker.Comment `json:"comments"`
}

// Request names an issue, and what to ask for besides its own fields.
type Request struct {
	Key                string
	Blockers, Comments bool
}

// Show asks the tracker for an issue.
func Show(ctx context.Context, caller *op.Caller, t Tracker, req Request) (Report, error) {
	issues, err := t.Connect(ctx, caller)
	if err != nil {
		return Report{}, err
	}
	issue, err := issues.Issue(ctx, req.Key)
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
	if req.Comments {
		comments, err := issues.Comments(ctx, req.Key)
		if err != nil {
			return Report{}, err
		}
		report.Comments = neverNull(comments)
	}
	if req.Blockers {
		if blockers, err := issues.Blockers(ctx, req.Key); err == nil {
			report.Blockers = neverNull(blockers)
		} else if ctx.Err() == nil {
			caller.Warn("Cannot tell whether other issues block %s: %s", issue.Key, ui.FirstLine(err))
		}
	}
	return report, ctx.Err()
}

// neverNull makes an empty list read [] in JSON.
func neverNull[T any](list []T) []T { return append([]T{}, list...) }

// Entry is a line of iw issue list.
type Entry struct {
	Key      string            `json:"key"`
	Title    string            `json:"title"`
	Status   string            `json:"status"`
	URL      string            `json:"url"`
	Labels   []string          `json:"labels"`
	Blockers []tracker.Blocker `json:"blockers"`
	// ByMember is whether its author belongs to the project.
	ByMember bool `json:"by_member"`
	// Started is whether the issue has a worktree, and Worktree is that worktree's key.
	Started  bool   `json:"started"`
	Worktree string `json:"-"`
}

// BlockedBy is the keys of the open blockers, between commas.
func (e Entry) BlockedBy() string {
	var keys []string
	for _, blocker := range e.Blockers {
		keys = append(keys, blocker.Key)
	}
	return strings.Join(keys, ", ")
}

// List gives the user's open issues that have all of the labels, in any case.
func List(ctx context.Context, p *project.Project, caller *op.Caller, t Tracker, labels ...string) ([]Entry, error) {
	issues, err := t.Connect(ctx, caller)
	if err != nil {
		return nil, err
	}
	mine, err := issues.Mine(ctx)
	if err != nil {
		return nil, err
	}
	checkouts, err := p.Checkouts(ctx)
	if err != nil {
		return nil, err
	}
	entries := []Entry{}
	for _, issue := range mine {
		if !hasLabels(issue, labels) {
			continue
		}
		entry := Entry{
			Key: issue.Key, Title: issue.Title, Status: issue.Status, URL: issue.URL,
			Labels: neverNull(issue.Labels), Blockers: neverNull(issue.Blockers), ByMember: issue.ByMember,
		}
		if n := slices.IndexFunc(checkouts, func(c *project.Checkout) bool { return t.SameIssue(c.TrackerKey(), issue.Key) }); n >= 0 {
			entry.Started = true
			entry.Worktree = checkouts[n].Key
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func hasLabels(issue tracker.Assigned, wanted []string) bool {
	for _, label := range wanted {
		if !slices.ContainsFunc(issue.Labels, func(own string) bool { return strings.EqualFold(own, label) }) {
			return false
		}
	}
	return true
}

// Created is the result of iw issue create.
type Created struct {
	Key string `json:"key"`
	ID  string `json:"id"`
	URL string `json:"url"`
	// Assigned is whether the issue is now the user's.
	Assigned bool `json:"assigned"`
}

// Create files an issue. One that was made but could not be assigned is a warning
// and no error, since a script that tried again would file it twice.
func Create(ctx context.Context, caller *op.Caller, t Tracker, draft tracker.Draft) (Created, error) {
	issues, err := t.Connect(ctx, caller)
	if err != nil {
		return Created{}, CreateFailure(err)
	}
	made, err := issues.Create(ctx, draft)
	if made.Key == "" && apiclient.Unanswered(err) {
		failed := fault.From(err)
		err = failed.WithHint("The issue may have been created all the same, so look in the tracker before you repeat this.\n%s", failed.Hint)
	}
	if err != nil && made.Key == "" {
		return Created{}, CreateFailure(err)
	}
	if err != nil {
		caller.Warn("%s was created, but not assigned to you: %s", made.Key, ui.FirstLine(err))
	}
	return Created{Key: made.Key, ID: made.ID, URL: made.URL, Assigned: draft.Assign && err == nil}, nil
}

// CreateFailure puts err in the Scala iw's words.
func CreateFailure(err error) error {
	return fmt.Errorf("Failed to create issue: %w", err) //nolint:staticcheck // the Scala iw's capital
}
