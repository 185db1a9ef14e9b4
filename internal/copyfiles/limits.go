package copyfiles

import (
	"fmt"
	"slices"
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
	// maxVisitsPerFolder catches what only a deep tree makes costly.
	maxVisitsPerFolder = 256
)

// checkLimits refuses the patterns of one setting or file if they could take too long to match. Without
// hasAlternatives, braces are plain text.
func checkLimits(source string, patterns []string, hasAlternatives bool) error {
	if len(patterns) > maxPatterns {
		return fault.New(codePatternLimit, "%s has %d patterns, and the limit is %d", source, len(patterns), maxPatterns).
			WithHint("Name a folder, or use a wildcard, in place of its files")
	}
	for _, pattern := range patterns {
		if excess := excessOf(pattern, hasAlternatives); excess != "" {
			return tooComplex(fmt.Sprintf("%s: the pattern %.60q has more than %s", source, pattern, excess))
		}
	}
	return nil
}

func tooComplex(message string) error {
	return fault.New(codePatternLimit, "%s", message).WithHint("Write it as several simpler patterns")
}

// excessOf names the limit that a pattern is past, or is empty.
func excessOf(pattern string, hasAlternatives bool) string {
	if len(pattern) > maxPatternBytes {
		return fmt.Sprint(maxPatternBytes, " bytes")
	}
	plain := []string{pattern}
	if hasAlternatives {
		plain = expand(pattern)
	}
	switch {
	case len(plain) > maxAlternatives:
		return fmt.Sprint(maxAlternatives, " combinations of {a,b}")
	case slices.ContainsFunc(plain, func(one string) bool { return strings.Count(one, "**") > maxDoubleStars }):
		return fmt.Sprint(maxDoubleStars, " uses of **")
	}
	return ""
}
