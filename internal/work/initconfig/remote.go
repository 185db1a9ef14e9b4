package initconfig

import (
	"strings"

	"github.com/iterative-works/iw/internal/config"
)

// remoteURL is what a git remote's address says about the tracker. It holds no
// user name or password, so all of it may be shown and stored.
type remoteURL struct {
	host, path string
	// site is the host's probable web address.
	site string
}

// parseRemote reads scheme://[user@]host[:port]/path and [user@]host:path. A
// local path gives the zero value.
func parseRemote(address string) remoteURL {
	scheme, rest, isURL := strings.Cut(address, "://")
	authority, path, _ := strings.Cut(rest, "/")
	if !isURL {
		authority, path, _ = strings.Cut(address, ":")
	}
	authority = strings.ToLower(authority[strings.LastIndex(authority, "@")+1:])
	host, _, _ := strings.Cut(authority, ":")
	if host == "" || path == "" || strings.Contains(host, "/") {
		return remoteURL{}
	}
	if host == "ssh.github.com" || host == "altssh.gitlab.com" {
		_, host, _ = strings.Cut(host, ".")
	}
	r := remoteURL{host: host, path: strings.TrimSuffix(strings.Trim(path, "/"), ".git"), site: "https://" + host}
	if scheme == "http" || scheme == "https" {
		r.site = scheme + "://" + authority
	}
	return r
}

// tracker is the tracker that the host suggests, or empty.
func (r remoteURL) tracker() config.TrackerType {
	switch {
	case r.host == "github.com":
		return config.GitHub
	case r.host == "gitlab.e-bs.cz": // its projects keep their issues in YouTrack, as the Scala iw knows
		return config.YouTrack
	case strings.Contains(r.host, "gitlab"):
		return config.GitLab
	}
	return ""
}

// repository is the remote's path, if it can name a repository of tracker t.
func (r remoteURL) repository(t config.TrackerType) string {
	otherForge := r.tracker() != "" && (r.tracker() == config.GitHub) != (t == config.GitHub)
	if otherForge || config.Check("tracker.repository", r.path) != nil || t == config.GitHub && strings.Count(r.path, "/") != 1 {
		return ""
	}
	return r.path
}

// suggestPrefix makes a team prefix of a repository's name, or returns "".
func suggestPrefix(repository string) string {
	name := strings.ToUpper(repository[strings.LastIndex(repository, "/")+1:])
	letters := strings.Join(strings.FieldsFunc(name, notCapital), "")
	if len(letters) < 2 {
		return ""
	}
	return letters[:min(len(letters), 10)]
}

func notCapital(r rune) bool { return r < 'A' || r > 'Z' }
