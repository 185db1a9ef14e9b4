package seed

import (
	"fmt"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
)

// codePatternLimit is a pattern that could take too long to match.
const codePatternLimit fault.Code = "pattern_too_complex"

// The limits on patterns, which docs/configuration.md states. The work of matching
// grows with each alternative, and as a power of the number of **.
const (
	maxPatterns     = 1000
	maxPatternBytes = 1024
	maxAlternatives = 64
	maxDoubleStars  = 3
)

// checkLimits refuses the patterns of one setting or file. Braces are text unless it has alternatives.
func checkLimits(source string, patterns []string, hasAlternatives bool) error {
	if len(patterns) > maxPatterns {
		return fault.New(codePatternLimit, "%s has %d patterns, and the limit is %d", source, len(patterns), maxPatterns).
			WithHint("Name a folder, or use a wildcard, in place of its files")
	}
	for _, pattern := range patterns {
		if excess := excessOf(pattern, hasAlternatives); excess != "" {
			return fault.New(codePatternLimit, "%s: the pattern %.60q has more than %s", source, pattern, excess).
				WithHint("Write it as several simpler patterns")
		}
	}
	return nil
}

// excessOf names the limit that a pattern is past, or is empty.
func excessOf(pattern string, hasAlternatives bool) string {
	switch {
	case len(pattern) > maxPatternBytes:
		return fmt.Sprint(maxPatternBytes, " bytes")
	case strings.Count(pattern, "**") > maxDoubleStars:
		return fmt.Sprint(maxDoubleStars, " uses of **")
	case hasAlternatives && alternatives(pattern) > maxAlternatives:
		return fmt.Sprint(maxAlternatives, " combinations of {a,b}")
	}
	return ""
}

// alternatives counts the patterns that the braces stand for, up to just past the limit.
func alternatives(pattern string) int {
	// group is an open brace: its finished choices, and the one that is being read.
	type group struct{ finished, current int }
	open := []group{{current: 1}}
	for n := 0; n < len(pattern); n++ {
		inner := &open[len(open)-1]
		switch char := pattern[n]; {
		case char == '\\':
			n++
		case char == '{':
			open = append(open, group{current: 1})
		case len(open) == 1:
		case char == ',':
			inner.finished += inner.current
			inner.current = 1
		case char == '}':
			open = open[:len(open)-1]
			outer := &open[len(open)-1]
			outer.current *= inner.finished + inner.current
			if outer.current > maxAlternatives {
				return outer.current
			}
		}
	}
	return open[0].current
}
