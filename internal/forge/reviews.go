package forge

import (
	"slices"
	"strings"
	"time"
)

// Decision is what a reviewer decided, or all of them together.
type Decision string

// The decisions.
const (
	NoReview         Decision = "none"
	ReviewRequired   Decision = "required"
	Approved         Decision = "approved"
	ChangesRequested Decision = "changes_requested"
)

// Words is the decision for a reader.
func (d Decision) Words() string { return strings.ReplaceAll(string(d), "_", " ") }

// Review is a reviewer's decision, with its text.
type Review struct {
	Author   string   `json:"author"`
	Decision Decision `json:"state"`
	Body     string   `json:"body"`
	// At is zero on GitLab, which does not say.
	At time.Time `json:"-"`
}

// Decision sums up the reviews. One request for changes outweighs any approval.
func (pr PullRequest) Decision() Decision {
	switch {
	case slices.ContainsFunc(pr.Reviews, func(review Review) bool { return review.Decision == ChangesRequested }):
		return ChangesRequested
	case pr.NeedsApproval:
		return ReviewRequired
	case len(pr.Reviews) > 0:
		return Approved
	}
	return NoReview
}

// Comment is a remark in the conversation or in a review thread, or the text of a review that decides nothing.
type Comment struct {
	// ID is unique within the pull request, and does not change.
	ID     string    `json:"-"`
	Author string    `json:"author"`
	Role   Role      `json:"-"`
	At     time.Time `json:"-"`
	// InThread is set for a remark that a reviewer can mark as resolved.
	InThread bool `json:"-"`
	// Path and Line are zero for a remark on the whole pull request.
	Path string `json:"path"`
	Line int    `json:"line"`
	Body string `json:"body"`
	// Outdated is set if the code has changed since. Line is then a line of the old code, which Hunk shows.
	Outdated bool   `json:"outdated"`
	Hunk     string `json:"-"`
}

// Role is what a comment's author is to the project.
type Role int

// The roles. Only the forge's own mark makes an account a bot, never its name.
const (
	Stranger Role = iota
	Member
	// ReviewBot is a bot that is well known for reviewing code, and Bot is any other.
	ReviewBot
	Bot
)
