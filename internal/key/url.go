package key

import (
	"net/url"
	"slices"
	"strings"
)

// IssueURL is what the address of a tracker's issue says.
type IssueURL struct {
	// Host is in lower case, without a port.
	Host string
	// ID is a number, or text that starts with a key.
	ID string
	// Repository is the path in front of the issue's own, if ID is a number.
	Repository string
}

// ParseIssueURL gives the zero value for any other text.
func ParseIssueURL(text string) IssueURL {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || u.Scheme == "" {
		return IssueURL{}
	}
	host := strings.ToLower(u.Hostname())
	for _, name := range []string{"selectedIssue", "issue", "preview"} { // an issue opened over a board
		if key := Leading(u.Query().Get(name)); key != "" {
			return IssueURL{Host: host, ID: key}
		}
	}
	parts := strings.Split(strings.TrimPrefix(u.Path, "/"), "/")
	for i := len(parts) - 1; i > 0; i-- {
		switch {
		case !slices.Contains([]string{"issues", "issue", "browse", "work_items"}, parts[i-1]):
		case digits(parts[i]):
			return IssueURL{Host: host, ID: parts[i], Repository: strings.TrimSuffix(strings.Join(parts[:i-1], "/"), "/-")}
		case Leading(parts[i]) != "":
			return IssueURL{Host: host, ID: parts[i]}
		}
	}
	return IssueURL{}
}
