package project_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/project/projecttest"
)

func TestFind(t *testing.T) {
	f := projecttest.New(t, "tracker.teamPrefix = ENG")
	f.Sh(`add() { git worktree add -q -b "$2" "../$1"; }
		add app-ENG-1 ENG-1-login; mkdir ../app-ENG-1/src; ln -s app-ENG-1 ../link; git branch ENG-1-logout
		add ann ann/eng-5-login; add a ann/eng-6; add b bob/eng-6; add app-ENG-7 ann/eng-8-after-7; add 修复 修复`)
	f.Stack("ENG-9-ui", "main") // its sibling, which had the key ENG-9, has been removed
	for _, c := range []struct{ from, name, want string }{
		{"app", "../app-ENG-1", "ENG-1"},
		{"app", "../app-ENG-1/", "ENG-1"},
		{"app", "../link", "ENG-1"},
		{"app", ".", "main"},
		{"app-ENG-1/src", ".", "ENG-1"},
		{"app-ENG-1/src", "..", "ENG-1"},
		{"app-ENG-1", "./src", "invalid_key"},
		{"app", "..", "invalid_key"},
		{"app", "ENG-1-whatever", "worktree_not_found"},
		{"app", "eng-5-other", "worktree_not_found"},
		{"app", "eng-1-login", "ENG-1"},
		{"app", "ENG-1-logout", "worktree_not_found"},
		{"app", "eng-5", "ann-eng-5-login"},
		{"app", "5", "ann-eng-5-login"},
		{"app", "ENG-6", "key_ambiguous"},
		{"app", "ENG-8", "worktree_not_found"},
		{"app", "ENG-9", "worktree_not_found"},
		{"app", "eng-9-ui", "ENG-9-ui"},
	} {
		p := f.Project()
		p.Dir = filepath.Join(f.Main, "..", c.from)
		var got string
		if found, err := p.Find(t.Context(), c.name); err != nil {
			got = string(fault.From(err).Code)
		} else {
			got = found.Key
		}
		if got != c.want {
			t.Errorf("%s from %s is %s, want %s", c.name, c.from, got, c.want)
		}
	}
	if found, err := f.Project().Find(t.Context(), "修复"); err != nil || found.Key == "-" {
		t.Errorf("a branch and a folder in another script: %+v, %v", found, err)
	}
}

func TestAnotherProjectsIssueIsRefused(t *testing.T) {
	const github = `tracker { type = github, repository = "acme/web", teamPrefix = WEB }`
	const gitlab = `tracker { type = gitlab, repository = "a/b/web", teamPrefix = WEB, baseUrl = "https://example.com/git" }`
	const linear = `tracker { type = linear, team = WEB }`
	for name, c := range map[string]struct {
		config, remote, url string
		// names are in the refusal.
		names []string
	}{
		"its own":                  {config: github, url: "https://github.com/Acme/Web/issues/7"},
		"another repository":       {config: github, url: "https://github.com/acme/api/issues/7", names: []string{"acme/api", "acme/web"}},
		"a longer owner":           {config: github, url: "https://github.com/notacme/web/issues/7", names: []string{"notacme/web"}},
		"a server with a path":     {config: gitlab, url: "https://example.com/git/a/b/web/-/issues/7"},
		"another server":           {config: gitlab, url: "https://gitlab.com/a/b/web/-/issues/7", names: []string{"gitlab.com", "example.com"}},
		"its own team":             {config: linear, url: "https://linear.app/acme/issue/WEB-7/title"},
		"another team":             {config: linear, url: "https://linear.app/acme/issue/API-7/title", names: []string{"API", "WEB"}},
		"a remote's":               {config: "tracker.teamPrefix = WEB", remote: "git@example.com:acme/web.git", url: "https://example.com/acme/web/issues/7"},
		"not a remote's":           {config: "tracker.teamPrefix = WEB", remote: "git@example.com:acme/web.git", url: "https://example.com/acme/api/issues/7", names: []string{"acme/api", "acme/web"}},
		"another host":             {config: github, url: "https://git.example.com/acme/web/issues/7", names: []string{"git.example.com", "github.com"}},
		"a group of that path":     {config: gitlab, url: "https://example.com/git/other/a/b/web/-/issues/7", names: []string{"other/a/b/web"}},
		"the remote's own server":  {config: github, remote: "git@ghe.example.com:acme/web.git", url: "https://ghe.example.com/acme/web/issues/7"},
		"not the remote's host":    {config: "tracker.teamPrefix = WEB", remote: "git@example.com:acme/web.git", url: "https://github.com/acme/web/issues/7", names: []string{"github.com"}},
		"an ssh alias":             {config: "tracker.teamPrefix = WEB", remote: "git@github.com-work:acme/web.git", url: "https://github.com/acme/web/issues/7"},
		"another tracker's key":    {config: linear, url: "https://acme.atlassian.net/browse/WEB-7", names: []string{"acme.atlassian.net"}},
		"nothing to compare it to": {url: "https://acme.atlassian.net/browse/WEB-7"},
	} {
		t.Run(name, func(t *testing.T) {
			f := projecttest.New(t, c.config)
			if c.remote != "" {
				f.Sh("git remote add origin " + c.remote)
			}
			key, err := project.ReadKey(t.Context(), f.Project(), c.url)
			if (key == "WEB-7") != (c.names == nil) {
				t.Fatalf("got %q, %v", key, err)
			}
			for _, name := range c.names {
				if !strings.Contains(err.Error(), name) {
					t.Errorf("%q does not name %s", err, name)
				}
			}
		})
	}
}
