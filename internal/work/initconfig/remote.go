package initconfig

import (
	"strings"

	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/config"
)

// remoteURL is what a git remote's address says about the tracker. It holds no
// user name or password, so all of it may be shown and stored.
type remoteURL struct {
	host, path string
	// site is the host's probable web address.
	site string
}

// parseRemote gives the zero value for a local path.
func parseRemote(address string) remoteURL {
	repo := apiclient.ParseRemote(address)
	if repo.Path == "" {
		return remoteURL{}
	}
	return remoteURL{host: repo.Site.Hostname(), path: repo.Path, site: repo.Site.Origin()}
}

// tracker is the tracker that the host suggests, or empty.
func (r remoteURL) tracker() config.TrackerType {
	switch {
	case r.host == "github.com":
		return config.GitHub
	case strings.Contains(r.host, "gitlab"):
		return config.GitLab
	}
	return ""
}

// repository is the remote's path, if it can name a repository of tracker t.
func (r remoteURL) repository(t config.TrackerType) string {
	otherForge := r.tracker() != "" && (r.tracker() == config.GitHub) != (t == config.GitHub)
	tooDeep := t == config.GitHub && strings.Count(r.path, "/") != 1
	if otherForge || tooDeep || config.Check("tracker.repository", r.path) != nil {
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
