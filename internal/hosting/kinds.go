package hosting

import (
	"github.com/iterative-works/iw/internal/apiclient"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/forge"
	giteaforge "github.com/iterative-works/iw/internal/forge/gitea"
	githubforge "github.com/iterative-works/iw/internal/forge/github"
	gitlabforge "github.com/iterative-works/iw/internal/forge/gitlab"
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
	public     apiclient.Site
	onlyPublic bool
	// hostVariable is where the user names a server to the service's CLI.
	hostVariable string
	// cli is set for a service whose own program holds the login.
	cli func(site apiclient.Site, env []string) *apiclient.CLIClient
	// prefix starts the keys of numbered issues when none is configured.
	prefix string
	// The team is the keys' prefix, for a tracker that has repositories.
	tracker func(at apiclient.Repo, team string, env []string) (tracker.Tracker, error)
	forge   func(repos forge.Repos, env []string) (forge.Forge, error)
	// templates and ci are the files of a repository that the forge reads.
	templates []string
	ci        ciFiles
}

func kindOf(t config.TrackerType) kind {
	switch t {
	case config.GitHub:
		return kind{
			name: "GitHub", public: apiclient.Site{Scheme: "https", Host: "github.com"}, hostVariable: "GH_HOST", prefix: "GH", cli: apiclient.GitHub,
			tracker: func(at apiclient.Repo, team string, env []string) (tracker.Tracker, error) {
				return github.New(apiclient.GitHub(at.Site, env), at, team), nil
			},
			templates: []string{".github/pull_request_template.md", "pull_request_template.md", "docs/pull_request_template.md"},
			ci:        ciFiles{paths: []string{".github/workflows/*.yml", ".github/workflows/*.yaml"}, reach: reachOfWorkflow},
			forge: func(repos forge.Repos, env []string) (forge.Forge, error) {
				return githubforge.New(&apiclient.GitHub(repos.Target.Site, env).Client, repos), nil
			},
		}
	case config.GitLab:
		return kind{
			name: "GitLab", public: apiclient.Site{Scheme: "https", Host: "gitlab.com"}, hostVariable: "GITLAB_HOST", prefix: "GL", cli: apiclient.GitLab,
			tracker: func(at apiclient.Repo, team string, env []string) (tracker.Tracker, error) {
				return gitlab.New(apiclient.GitLab(at.Site, env), at, team), nil
			},
			templates: []string{".gitlab/merge_request_templates/default.md"},
			ci:        ciFiles{paths: []string{".gitlab-ci.yml"}, reach: func(string) reach { return somePulls }},
			forge: func(repos forge.Repos, env []string) (forge.Forge, error) {
				return gitlabforge.New(&apiclient.GitLab(repos.Target.Site, env).Client, repos), nil
			},
		}
	case config.Gitea:
		return kind{
			name: "Gitea", prefix: "GT",
			tracker: func(at apiclient.Repo, team string, env []string) (tracker.Tracker, error) {
				client, err := apiclient.Gitea(at.Site, env)
				return gitea.New(client, at, team), err
			},
			templates: []string{"pull_request_template.md", ".forgejo/pull_request_template.md", ".gitea/pull_request_template.md", ".github/pull_request_template.md"},
			ci:        ciFiles{paths: []string{".gitea/workflows", ".forgejo/workflows"}, reach: reachOfWorkflow},
			forge: func(repos forge.Repos, env []string) (forge.Forge, error) {
				client, err := apiclient.Gitea(repos.Target.Site, env)
				return giteaforge.New(client, repos), err
			},
		}
	case config.Linear:
		return kind{
			name: "Linear", public: apiclient.Site{Scheme: "https", Host: "api.linear.app"}, onlyPublic: true,
			tracker: func(at apiclient.Repo, team string, env []string) (tracker.Tracker, error) {
				client, err := linear.Client(at.Site, env)
				return linear.New(client, team), err
			},
		}
	case config.YouTrack:
		return kind{
			name: "YouTrack",
			tracker: func(at apiclient.Repo, team string, env []string) (tracker.Tracker, error) {
				client, err := youtrack.Client(at.Site, env)
				return youtrack.New(client, at.Site, team), err
			},
		}
	case config.Jira:
		return kind{
			name: "Jira",
			tracker: func(at apiclient.Repo, team string, env []string) (tracker.Tracker, error) {
				client, err := jira.Client(at.Site, env)
				return jira.New(client, at.Site, team), err
			},
		}
	}
	return kind{}
}
