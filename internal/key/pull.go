package key

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// PullURL is what a pull request's address says.
type PullURL struct {
	// Host has no port.
	Host string
	// Repository is the path in front of the pull request's own.
	Repository string
	Number     int
}

// ParsePullURL reads the address of a pull request on GitHub, GitLab or Gitea, or of one of its tabs.
func ParsePullURL(text string) (PullURL, bool) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || u.Host == "" {
		return PullURL{}, false
	}
	parts := strings.Split(strings.Trim(u.Path, "/"), "/")
	for i := 2; i < len(parts)-1; i++ {
		number, err := strconv.Atoi(parts[i+1])
		if slices.Contains([]string{"pull", "pulls", "merge_requests"}, parts[i]) && err == nil && number > 0 {
			repository := strings.TrimSuffix(strings.Join(parts[:i], "/"), "/-")
			return PullURL{Host: strings.TrimPrefix(strings.ToLower(u.Hostname()), "www."), Repository: repository, Number: number}, true
		}
	}
	return PullURL{}, false
}

// In reports whether the pull request is one of the repository with this path. The
// server's own path may stand in front of that.
func (p PullURL) In(repository string) bool {
	return repository != "" && strings.HasSuffix(strings.ToLower("/"+p.Repository), strings.ToLower("/"+repository))
}

// ForPull is the key of a pull request that was started by its number.
func ForPull(number int) string { return "PR-" + strconv.Itoa(number) }

// PullNumber is N for the refs under which forges offer pull request N, and otherwise 0.
func PullNumber(ref string) int {
	parts := strings.Split(ref, "/")
	if len(parts) != 4 || (parts[1] != "pull" && parts[1] != "merge-requests") {
		return 0
	}
	number, _ := strconv.Atoi(parts[2])
	return number
}
