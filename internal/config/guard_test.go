package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWhatNeedsConsent(t *testing.T) {
	const mine = `worktree.path = "~/wt/{project}/{key}", hooks.cleanup = tidy, trash.keep = 60d`
	for _, c := range []struct{ user, project, want string }{
		{mine, ``, ""},
		{"", `project.name = x, agent = claude, ports = web, worktree.copy = .env, cleanup.builtin = false`, ""},
		{"", `trash.keep = 0, hooks.setup = x, panes.git.auto = true, agents.claude.run = x`, "agents.claude.run hooks.setup panes.git.auto trash.keep"},
		{"", `hooks { setup = [], action = "" }, trash = null`, ""},
		{mine, `hooks.cleanup = []`, "hooks.cleanup"},
		{mine, `hooks = null, trash = null`, "hooks trash"},
		{"", `worktree.path = ".worktrees/{key}"`, ""},
		{"", `worktree.path = "../wt/{key}/{project}"`, ""},
		{"", `worktree.path = "~/src/{key}"`, ""},
		{"", `worktree.path = "../../{key}"`, "worktree.path"},
		{"", `worktree.path = "~/{key}"`, "worktree.path"},
		{"", `worktree.path = "/srv/{key}"`, "worktree.path"},
		{"", `worktree.path = "out/{key}"`, "worktree.path"},
		{"", `worktree.path = "wt/{key}/x"`, "worktree.path"},
		{mine, `project.name = store`, ""},
		{`worktree.path = "~/{project}/{key}"`, `project.name = ".ssh"`, "project.name"},
		{`worktree.path = "{project}/{key}"`, `project.name = out`, "project.name"},
		{`worktree.path = "{project}/{key}"`, `project.name = out, worktree.path = "/srv/{key}"`, "project.name worktree.path"},
		{`worktree.path = "{project}/{key}"`, `project.name = "~"`, "project.name"},
		{"", `worktree.path = "../{project}.{key}", project.name = "a.js"`, ""},
		{"", `worktree.path = "../{project}-worktrees/{key}"`, ""},
		{"", `worktree.path = "../worktrees/{project}/{key}", project.name = store`, ""},
		{"", `worktree.path = ".claude/worktrees/{key}"`, ""},
		{"", `worktree.path = ".git/worktrees/{key}"`, "worktree.path"},
		{"", `worktree.path = ".GIT/worktrees/{key}"`, "worktree.path"},
		{"", `worktree.path = ".worktrees/../.git/modules/{key}"`, "worktree.path"},
		{"", `worktree.path = "node_modules/{key}"`, "worktree.path"},
		{"", `worktree.path = ".claude/skills/{key}"`, "worktree.path"},
		{"", `worktree.path = "{key}"`, "worktree.path"},
		{"", `worktree.path = "../.{key}"`, "worktree.path"},
		{"", `worktree.path = "../{key}.app"`, "worktree.path"},
		{"", `worktree.path = "../{key}/.git"`, "worktree.path"},
		{"", `worktree.path = "../other/{key}"`, "worktree.path"},
		{"", `worktree.path = "../.config/fish/{key}"`, "worktree.path"},
		{"", `worktree.path = ".wt/{key}"`, "worktree.path"},
		{"", `worktree.path = "trees/{key}"`, "worktree.path"},
		{"", `worktree.path = "../trees/{key}"`, "worktree.path"},
		{"", `worktree.path = "{project}/worktrees/{key}", project.name = ".git"`, "project.name worktree.path"},
		{"", `project.name = ".hidden"`, "project.name"},
		{`worktree.path = "~/{project}/{key}"`, `project.name = bin`, "project.name"},
		{`worktree.path = "~/{project}/{key}"`, `project.name = shop`, ""},
		{`worktree.path = "~/{project}-{key}"`, `project.name = bin`, ""},
		{`worktree.path = "../{project}/{key}"`, `project.name = trees`, "project.name"},
		{`worktree.path = "{project}/worktrees/{key}"`, `project.name = ".git"`, "project.name"},
	} {
		root := checkout(t, c.user, c.project)
		must(t, os.Symlink(t.TempDir(), filepath.Join(root, "out")))
		must(t, os.Symlink(".git/worktrees", filepath.Join(root, ".wt"))) // dangles until there is a worktree
		must(t, os.Symlink(".iw", filepath.Join(root, "trees")))
		must(t, os.MkdirAll(filepath.Join(root, "../trees/.git"), 0o700))
		loaded, err := Load(root)
		must(t, err)
		var keys []string
		for _, s := range loaded.Guarded {
			keys = append(keys, s.Key)
		}
		if got := strings.Join(keys, " "); got != c.want {
			t.Errorf("%s over %s: guarded %q, want %q", c.project, c.user, got, c.want)
		}
		if c.want == "" {
			equal(t, loaded.Config, loaded.withConsent)
		} else {
			equal(t, loaded.Config, load(t, c.user, "").withConsent)
		}
	}
}

func TestConsentTextIgnoresLayout(t *testing.T) {
	want := []Setting{{"hooks.action", []string{"b"}}, {"hooks.setup", []string{"a "}}}
	equal(t, load(t, "", `hooks { setup = "a ", action = b }`).Guarded, want)
	equal(t, load(t, "", "hooks.action: b # why\nhooks.setup = [\"\"\"a \"\"\"]").Guarded, want)
}

func TestBesideACheckoutInsideABareRepositoryIsTheGitFolder(t *testing.T) {
	for path, guarded := range map[string]int{"../worktrees/{key}": 1, "../{key}": 1, "../{project}-{key}": 0, ".worktrees/{key}": 0} {
		root := checkout(t, "", `worktree.path = "`+path+`"`)
		must(t, os.WriteFile(filepath.Join(root, "../HEAD"), nil, 0o600))
		loaded, err := Load(root)
		must(t, err)
		equal(t, len(loaded.Guarded), guarded)
	}
}
