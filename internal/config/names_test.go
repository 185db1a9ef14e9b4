package config

import (
	"os"
	"strings"
	"testing"
)

func TestDir(t *testing.T) {
	t.Setenv("HOME", "/home/dev")
	for _, c := range []struct{ template, project, want string }{
		{"../{project}-{key}", "my.site v2", "/src/my.site v2-A-1"},
		{"~/wt/{project}/{key}", "shop", "/home/dev/wt/shop/A-1"},
		{"/srv/{key}/", "shop", "/srv/A-1"},
		{"{project}/{key}", "~", "/src/shop/~/A-1"},
		{"{project}/{key}", "", "/src/shop/A-1"},
		{"{project}-{key}", "{key}", "/src/shop/{key}-A-1"},
	} {
		equal(t, Worktree{Path: c.template}.Dir("/src/shop", c.project, "A-1"), c.want)
	}
}

func TestBranchName(t *testing.T) {
	for project, want := range map[string]string{"shop": "shop/A-1", "my.site v2": "my.site-v2/A-1", ".a..b.lock": "a-b-lock/A-1", "-x: y": "x-y/A-1"} {
		equal(t, Worktree{Branch: "{project}/{key}"}.BranchName(project, "A-1"), want)
	}
}

func TestIssueURL(t *testing.T) {
	github := Tracker{Type: GitHub, Repository: "acme/shop", TeamPrefix: "SHOP"}
	gitlab := Tracker{Type: GitLab, Repository: "a/b/c", BaseURL: "https://git.example.com/"}
	for _, c := range []struct {
		tracker   Tracker
		key, want string
	}{
		{github, "SHOP-12", "https://github.com/acme/shop/issues/12"},
		{github, "PR-9", "https://github.com/acme/shop/pull/9"},
		{github, "OTHER-12", ""},
		{github, "fix-login", ""},
		{gitlab, "X-3", "https://git.example.com/a/b/c/-/issues/3"},
		{gitlab, "PR-3", "https://git.example.com/a/b/c/-/merge_requests/3"},
		{Tracker{Type: Linear}, "WEB-1", "https://linear.app/issue/WEB-1"},
		{Tracker{Type: Linear}, "PR-1", ""},
		{Tracker{Type: YouTrack, BaseURL: "https://yt.example.com"}, "WEB-1", "https://yt.example.com/issue/WEB-1"},
		{Tracker{Type: YouTrack}, "WEB-1", ""},
		{Tracker{Type: Jira, BaseURL: "https://jira.example.com/"}, "WEB-1", "https://jira.example.com/browse/WEB-1"},
		{Tracker{Type: Gitea, BaseURL: "https://git.example.com", Repository: "a/b"}, "PR-1", "https://git.example.com/a/b/pulls/1"},
		{Tracker{}, "WEB-1", ""},
	} {
		equal(t, c.tracker.IssueURL(c.key), c.want)
	}
}

func TestEveryKeyIsDocumented(t *testing.T) {
	for _, r := range rules() {
		name := "docs/configuration.md"
		if strings.HasPrefix(r.key, "kinds.") {
			name = "docs/agent-kinds.md"
		}
		page, err := os.ReadFile("../../" + name)
		must(t, err)
		if !strings.Contains(string(page), "| `"+r.key+"` |") {
			t.Errorf("%s has no row for %s", name, r.key)
		}
	}
}
