package forge

import (
	"slices"
	"strings"
)

// Outcome is the result of a check, or of all of a commit's checks.
type Outcome string

// The outcomes.
const (
	NoChecks Outcome = "none"
	Pending  Outcome = "pending"
	Passed   Outcome = "passed"
	Failed   Outcome = "failed"
)

// Check is one job or status of a commit.
type Check struct {
	Name    string  `json:"name"`
	Outcome Outcome `json:"state"`
	URL     string  `json:"url"`
	// Summary is what the check says of itself.
	Summary string `json:"summary"`
	// Job tells the forge where the log is.
	Job string `json:"-"`
}

// Overall is the worst of the outcomes.
func Overall(checks []Check) Outcome {
	for _, outcome := range []Outcome{Failed, Pending, Passed} {
		if slices.ContainsFunc(checks, func(check Check) bool { return check.Outcome == outcome }) {
			return outcome
		}
	}
	return NoChecks
}

// Verdict is what a reviewer decided, or all of them together.
type Verdict string

// The verdicts.
const (
	NoReview         Verdict = "none"
	ReviewRequired   Verdict = "required"
	Approved         Verdict = "approved"
	ChangesRequested Verdict = "changes_requested"
)

// Words is the verdict for a reader.
func (v Verdict) Words() string { return strings.ReplaceAll(string(v), "_", " ") }

// Review is a reviewer's verdict, with its text.
type Review struct {
	Author  string  `json:"author"`
	Verdict Verdict `json:"state"`
	Body    string  `json:"body"`
}

// Verdict sums up the reviews. One request for changes outweighs any approval.
func (pr PullRequest) Verdict() Verdict {
	switch {
	case slices.ContainsFunc(pr.Reviews, func(review Review) bool { return review.Verdict == ChangesRequested }):
		return ChangesRequested
	case pr.NeedsApproval:
		return ReviewRequired
	case len(pr.Reviews) > 0:
		return Approved
	}
	return NoReview
}

// Comment is a remark in a review thread.
type Comment struct {
	Author string `json:"author"`
	// Member is whether the author belongs to the project.
	Member bool `json:"-"`
	// Path and Line are zero for a thread on the whole pull request.
	Path string `json:"path"`
	Line int    `json:"line"`
	Body string `json:"body"`
}
