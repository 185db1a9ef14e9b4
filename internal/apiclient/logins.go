package apiclient

import (
	"github.com/iterative-works/iw/internal/run"
)

// The clients of the services that are both a tracker and a forge.

// GitHub asks site through gh, which runs in env.
func GitHub(site Site, env []string) *CLIClient {
	return throughCLI("GitHub", &CLI{
		Program:   "gh",
		Host:      site.Host,
		Env:       run.With(env, "GH_HOST="+site.Host, "GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1"),
		Variables: []string{"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"},
		Homepage:  "https://cli.github.com/",
	})
}

// GitLab asks site through glab, which runs in env.
func GitLab(site Site, env []string) *CLIClient {
	env = run.With(env, "GITLAB_HOST="+site.Host+site.Path, "GLAB_CHECK_UPDATE=false")
	// glab sends its Private-Token header along any redirect. This has it send the
	// token as Authorization, which GitLab takes as well, and which stays with the host.
	env = run.With(env, "GLAB_IS_OAUTH2=true")
	if site.Scheme == "http" {
		env = run.With(env, "API_PROTOCOL=http")
	}
	return throughCLI("GitLab", &CLI{
		Program:   "glab",
		Host:      site.Host,
		Env:       env,
		Variables: []string{"GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN", "OAUTH_TOKEN"},
		Homepage:  "https://gitlab.com/gitlab-org/cli",
	})
}

func throughCLI(name string, cli *CLI) *CLIClient {
	// These would colour the output that iw reads, or write whole requests to it.
	cli.Env = run.Unset(cli.Env, "CLICOLOR_FORCE", "GH_FORCE_TTY", "GH_DEBUG", "DEBUG", "GLAB_DEBUG", "GLAB_DEBUG_HTTP")
	cli.Run = run.Cmd.Run
	return &CLIClient{Client: Client{Name: name, Transport: cli}, CLI: cli}
}

// Gitea asks a Gitea or a Forgejo, with the token in env.
func Gitea(site Site, env []string) (*Client, error) {
	return WithToken("Gitea", site.String()+"/api/v1", env, "GITEA_TOKEN", "token ")
}

// WithToken is a client whose Authorization is scheme followed by the variable's value.
func WithToken(name, root string, env []string, variable, scheme string) (*Client, error) {
	token, err := Token(env, variable)
	if err != nil {
		return nil, err
	}
	return &Client{Name: name, Transport: HTTP{Root: root, Authorization: scheme + token, Token: token, Variable: variable}}, nil
}
