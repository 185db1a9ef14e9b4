package hosting

import (
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/forge"
	giteaforge "github.com/iterative-works/iw/internal/forge/gitea"
	githubforge "github.com/iterative-works/iw/internal/forge/github"
	gitlabforge "github.com/iterative-works/iw/internal/forge/gitlab"
	"github.com/iterative-works/iw/internal/service"
	"github.com/iterative-works/iw/internal/tracker"
	"github.com/iterative-works/iw/internal/tracker/gitea"
	"github.com/iterative-works/iw/internal/tracker/github"
	"github.com/iterative-works/iw/internal/tracker/gitlab"
	"github.com/iterative-works/iw/internal/tracker/jira"
	"github.com/iterative-works/iw/internal/tracker/linear"
	"github.com/iterative-works/iw/internal/tracker/youtrack"
)

// kind is what differs between services, outside their own packages.
type kind struct {
	name string
	// public is the server that may have the token unasked. With onlyPublic there is no other.
	public     service.Site
	onlyPublic bool
	// hostVariable is where the user names a server to the service's CLI.
	hostVariable string
	// cli is set for a service whose own program holds the login.
	cli func(site service.Site, env []string) *service.CLIClient
	// prefix starts the keys of numbered issues when none is configured.
	prefix string
	// The team is the keys' prefix, for a tracker that has repositories.
	tracker func(at service.Repo, team string, env []string) (tracker.Tracker, error)
	forge   func(repos forge.Repos, env []string) (forge.Forge, error)
}

func kindOf(t config.TrackerType) kind {
	switch t {
	case config.GitHub:
		return kind{
			name: "GitHub", public: service.Site{Scheme: "https", Host: "github.com"}, hostVariable: "GH_HOST", prefix: "GH", cli: service.GitHub,
			tracker: func(at service.Repo, team string, env []string) (tracker.Tracker, error) {
				return github.New(service.GitHub(at.Site, env), at, team), nil
			},
			forge: func(repos forge.Repos, env []string) (forge.Forge, error) {
				return githubforge.New(&service.GitHub(repos.Target.Site, env).Client, repos), nil
			},
		}
	case config.GitLab:
		return kind{
			name: "GitLab", public: service.Site{Scheme: "https", Host: "gitlab.com"}, hostVariable: "GITLAB_HOST", prefix: "GL", cli: service.GitLab,
			tracker: func(at service.Repo, team string, env []string) (tracker.Tracker, error) {
				return gitlab.New(service.GitLab(at.Site, env), at, team), nil
			},
			forge: func(repos forge.Repos, env []string) (forge.Forge, error) {
				return gitlabforge.New(&service.GitLab(repos.Target.Site, env).Client, repos), nil
			},
		}
	case config.Gitea:
		return kind{
			name: "Gitea", prefix: "GT",
			tracker: func(at service.Repo, team string, env []string) (tracker.Tracker, error) {
				client, err := service.Gitea(at.Site, env)
				return gitea.New(client, at, team), err
			},
			forge: func(repos forge.Repos, env []string) (forge.Forge, error) {
				client, err := service.Gitea(repos.Target.Site, env)
				return giteaforge.New(client, repos), err
			},
		}
	case config.Linear:
		return kind{
			name: "Linear", public: service.Site{Scheme: "https", Host: "api.linear.app"}, onlyPublic: true,
			tracker: func(at service.Repo, team string, env []string) (tracker.Tracker, error) {
				client, err := linear.Client(at.Site, env)
				return linear.New(client, team), err
			},
		}
	case config.YouTrack:
		return kind{
			name: "YouTrack",
			tracker: func(at service.Repo, team string, env []string) (tracker.Tracker, error) {
				client, err := youtrack.Client(at.Site, env)
				return youtrack.New(client, at.Site, team), err
			},
		}
	case config.Jira:
		return kind{
			name: "Jira",
			tracker: func(at service.Repo, team string, env []string) (tracker.Tracker, error) {
				client, err := jira.Client(at.Site, env)
				return jira.New(client, at.Site, team), err
			},
		}
	}
	return kind{}
}
