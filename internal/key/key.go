// Package key turns what a user types, and branch names, into issue keys.
package key

import (
	"cmp"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
)

// CodeInvalid is the error for text that is not an issue key.
const CodeInvalid fault.Code = "invalid_key"

// maxLength keeps a key usable as part of a file name.
const maxLength = 100

// Parse reads a key, a number, an issue's URL, or a branch that starts with a
// key. A number takes prefix.
func Parse(raw, prefix string) (string, error) {
	text := strings.TrimSpace(raw)
	if strings.Contains(text, "://") {
		text = ParseIssueURL(text).ID
	}
	if number := strings.TrimPrefix(text, "#"); digits(number) {
		if prefix == "" {
			return "", fault.New(CodeInvalid, "Invalid issue ID format: %s (a number needs a team prefix)", raw).
				WithHint("Give the whole key, as in TEAM-%s, or set tracker.teamPrefix with 'iw init'", number)
		}
		text = prefix + "-" + cmp.Or(strings.TrimLeft(number, "0"), "0")
	}
	if team, rest, _ := strings.Cut(text, "-"); prefix != "" && strings.EqualFold(team, prefix) {
		text = strings.ToUpper(prefix) + "-" + rest
	}
	if key := Leading(text); key != "" {
		return key, nil
	}
	return "", fault.New(CodeInvalid, "Invalid issue ID format: %s (expected: TEAM-123)", raw).
		WithHint("For a branch without a key use 'iw start --branch NAME', and for a pull request 'iw start --pr N'")
}

// Leading is the key that text starts with, or empty. The key must end the text
// or be followed by '-', '_' or '/'. A prefix with '_' must be in capitals, so that
// MY_APP-1 is a key and the branch ann_shop-1 is not.
func Leading(text string) string {
	team, rest, _ := strings.Cut(text, "-")
	number := rest
	if end := strings.IndexAny(rest, "-_/"); end >= 0 {
		number = rest[:end]
	}
	inCapitals := team == strings.ToUpper(team)
	forbidden := func(r rune) bool { return !letter(r) && !digit(r) && (r != '_' || !inCapitals) }
	wellFormed := team != "" && letter(rune(team[0])) && !strings.ContainsFunc(team, forbidden)
	if !wellFormed || !digits(number) || len(team)+len(number) >= maxLength {
		return ""
	}
	return strings.ToUpper(team) + "-" + number
}

// ForBranch is the key of any branch: the one that it starts with, or its Slug.
func ForBranch(branch string) string { return cmp.Or(Leading(branch), Slug(branch)) }

// Slug makes each run of characters outside [A-Za-z0-9_-] one '-'.
func Slug(name string) string {
	var slug strings.Builder
	inRun := false
	for _, r := range name {
		allowed := letter(r) || digit(r) || r == '_' || r == '-'
		if allowed {
			slug.WriteRune(r)
		} else if !inRun {
			slug.WriteByte('-')
		}
		inRun = !allowed
	}
	return slug.String()[:min(slug.Len(), maxLength)]
}

func letter(r rune) bool { return ('a' <= r && r <= 'z') || ('A' <= r && r <= 'Z') }

func digit(r rune) bool { return '0' <= r && r <= '9' }

func digits(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return !digit(r) })
}
