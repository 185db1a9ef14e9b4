package key

import (
	"slices"
	"strconv"
	"strings"
)

// AttemptSuffix follows an issue's key in the key of an agent's nth attempt at it:
// -codex for the first, then -codex-2.
func AttemptSuffix(agent string, nth int) string {
	suffix := "-" + Slug(agent)
	if nth > 1 {
		suffix += "-" + strconv.Itoa(nth)
	}
	return suffix
}

// ParseAttempt reads an issue's key or number that is followed by the AttemptSuffix
// of one of the agents, and by nothing else. For any other text it is empty.
func ParseAttempt(raw, prefix string, agents []string) string {
	text := strings.TrimSpace(raw)
	for cut, r := range text {
		if r != '-' || !slices.ContainsFunc(agents, func(agent string) bool { return isSuffixOf(agent, text[cut:]) }) {
			continue
		}
		issue := text[:cut]
		parsed, err := Parse(issue, prefix)
		if err == nil && (strings.EqualFold(parsed, issue) || digits(strings.TrimPrefix(issue, "#"))) {
			return parsed + text[cut:]
		}
	}
	return ""
}

func isSuffixOf(agent, text string) bool {
	rest, ok := strings.CutPrefix(text, AttemptSuffix(agent, 1))
	number, numbered := strings.CutPrefix(rest, "-")
	return ok && (rest == "" || (numbered && digits(number)))
}
