package wording

import "github.com/iterative-works/iw/internal/work/issues"

// IssueCreated prints the result of iw issue create.
func (c Console) IssueCreated(created issues.Created) {
	c.Say("✓ Issue created: #%s\nURL: %s", created.ID, created.URL)
}
