package forge

import "slices"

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
	// Optional is set if the base requires some checks, and this is not one of them.
	Optional bool `json:"optional"`
	// Skipped is set for one that counts as passed without having run.
	Skipped bool `json:"-"`
	// Awaits is what a pending check needs in order to end.
	Awaits Awaited `json:"-"`
	// Job tells the forge where the log is.
	Job string `json:"-"`
}

// Awaited is what a pending check waits for.
type Awaited int

// What can be awaited.
const (
	// Runner is the forge's own CI, which ends each job sooner or later.
	Runner Awaited = iota
	// Service is a service outside the forge, whose status may stay pending for ever.
	Service
	// Person has to approve or start the job.
	Person
	// FirstReport is for a required check that has not appeared.
	FirstReport
)

// Overall is the worst of the outcomes.
func Overall(checks []Check) Outcome {
	for _, outcome := range []Outcome{Failed, Pending, Passed} {
		if slices.ContainsFunc(checks, func(check Check) bool { return check.Outcome == outcome }) {
			return outcome
		}
	}
	return NoChecks
}

// WithRequired marks the checks that no pattern matches as optional, and adds a
// pending one for each pattern that matches none. Without patterns, every check counts.
func WithRequired(checks []Check, patterns []string, matches func(pattern, name string) bool) []Check {
	var marked []Check
	for _, check := range checks {
		required := slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, check.Name) })
		check.Optional = len(patterns) > 0 && !required
		marked = append(marked, check)
	}
	for _, pattern := range patterns {
		if !slices.ContainsFunc(marked, func(check Check) bool { return matches(pattern, check.Name) }) {
			marked = append(marked, Check{Name: pattern, Outcome: Pending, Summary: "is required, and has not started", Awaits: FirstReport})
		}
	}
	return marked
}
