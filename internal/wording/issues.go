package wording

import (
	"fmt"
	"strings"

	"github.com/iterative-works/iw/internal/work/issues"
)

// Issue prints the result of iw issue.
func (c Console) Issue(report issues.Report) { c.Say("%s", issuePage(report)) }

// issuePage is the page that the Scala iw prints, with any blockers and comments.
func issuePage(r issues.Report) string {
	rule := strings.Repeat("━", 40)
	assignee := "None"
	if r.Assignee != nil {
		assignee = *r.Assignee
	}
	page := fmt.Sprintf("%s\n%s: %s\n%s\n\nStatus:     %s\nAssignee:   %s", rule, r.ID, r.Title, rule, r.Status, assignee)
	for _, blocker := range r.Blockers {
		page += fmt.Sprintf("\nBlocked by: %s: %s", blocker.Key, blocker.Title)
	}
	if r.Description != nil {
		page += "\n\nDescription:\n" + issueText(*r.Description)
	}
	if r.Comments != nil && len(r.Comments) == 0 {
		page += "\n\nNo comments"
	}
	for _, comment := range r.Comments {
		outside := ""
		if !comment.Member {
			outside = " (outside the project)"
		}
		page += fmt.Sprintf("\n\nComment by %s%s:\n%s", comment.Author, outside, issueText(comment.Body))
	}
	return page
}

// issueText indents a description or a comment.
func issueText(text string) string {
	return "  " + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n  ")
}

// IssueLines prints the result of iw issue list for a pipe.
func (c Console) IssueLines(entries []issues.Entry) {
	for _, entry := range entries {
		started := "-"
		if entry.Started {
			started = "started"
		}
		fields := []string{entry.Key, entry.Status, started, entry.Title}
		if len(entry.Blockers) > 0 {
			fields = append(fields, "blocked by "+entry.BlockedBy())
		}
		c.Say("%s", strings.Join(fields, "\t"))
	}
}

// NoIssues says that iw issue list has found none.
func (c Console) NoIssues(labels []string) {
	if len(labels) == 0 {
		c.Note("No open issue is assigned to you")
	} else {
		c.Note("No open issue that is assigned to you is labelled %s", strings.Join(labels, " and "))
	}
}

// IssueCreated prints the result of iw issue create.
func (c Console) IssueCreated(created issues.Created) {
	c.Say("✓ Issue created: #%s\nURL: %s", created.ID, created.URL)
}
