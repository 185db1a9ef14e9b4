package config

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// IssueURL is the tracker's page for key, or empty if the settings do not say where that is.
func (t Tracker) IssueURL(key string) string {
	prefix, number, _ := strings.Cut(key, "-")
	if !validPrefix(prefix) || number == "" || strings.TrimFunc(number, isDigit) != "" {
		return ""
	}
	base := strings.TrimRight(t.BaseURL, "/")
	request := prefix == "PR" && t.TeamPrefix != "PR" && t.Team != "PR"
	forge := func(host, issues, requests string) string {
		page := cmp.Or(base, host) + "/" + t.Repository
		switch {
		case t.Repository == "":
		case request:
			return page + requests + number
		case t.TeamPrefix == "" || t.TeamPrefix == prefix:
			return page + issues + number
		}
		return ""
	}
	switch {
	case t.Type == GitHub:
		return forge("https://github.com", "/issues/", "/pull/")
	case t.Type == GitLab:
		return forge("https://gitlab.com", "/-/issues/", "/-/merge_requests/")
	case t.Type == Gitea && base != "":
		return forge(base, "/issues/", "/pulls/")
	case t.Type == Jira && !request && base != "":
		return base + "/browse/" + key
	case t.Type == Linear && !request:
		return cmp.Or(base, "https://linear.app") + "/issue/" + key
	case t.Type == YouTrack && !request && base != "":
		return base + "/issue/" + key
	}
	return ""
}

// HasRepositories reports whether the service also hosts code, and numbers the issues of each repository
// separately.
func (t TrackerType) HasRepositories() bool { return t == GitHub || t == GitLab || t == Gitea }

func trackerType(text string) (TrackerType, *problem) {
	t := TrackerType(strings.ToLower(text))
	if t == "forgejo" {
		return Gitea, nil
	}
	if !slices.Contains([]TrackerType{"", GitHub, GitLab, Gitea, Linear, YouTrack, Jira}, t) {
		return "", &problem{"is an unknown tracker type", "Write github, gitlab, gitea, linear, youtrack or jira"}
	}
	return t, nil
}

func forgeType(text string) (TrackerType, *problem) {
	t, bad := trackerType(text)
	if bad != nil || (t != "" && !t.HasRepositories()) {
		return "", &problem{"is an unknown forge type", "Write github, gitlab or gitea"}
	}
	return t, nil
}

func repository(text string) (string, *problem) {
	parts := strings.Split(text, "/")
	bad := func(part string) bool { return part == "" || part == "." || part == ".." || !madeOf(part, "._-") }
	if text != "" && (len(parts) < 2 || slices.ContainsFunc(parts, bad)) {
		return "", &problem{"must be in owner/repo format", `Write it as "acme/shop", with letters, digits, ".", "_" and "-"`}
	}
	return text, nil
}

func validPrefix(text string) bool { return text != "" && isLetter(rune(text[0])) && madeOf(text, "_") }

func teamPrefix(text string) (string, *problem) {
	if text != "" && !validPrefix(text) {
		return "", &problem{"cannot start an issue key", "Use letters, digits and _, starting with a letter: SHOP for SHOP-12"}
	}
	return strings.ToUpper(text), nil
}

func baseURL(text string) (string, *problem) {
	scheme, rest, _ := strings.Cut(text, "://")
	if text != "" && ((scheme != "http" && scheme != "https") || rest == "" || strings.ContainsFunc(rest, unicode.IsSpace)) {
		return "", &problem{"must start with http:// or https://, and have no spaces", `Write it as "https://git.example.com"`}
	}
	return oneLine(text)
}
