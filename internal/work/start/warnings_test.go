package start

import (
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/project/projecttest"
)

func TestStartSaysWhereGitWillDiffer(t *testing.T) {
	t.Parallel()
	const husky = "mkdir -p .husky/_; echo true >.husky/_/pre-commit; git config core.hooksPath .husky/_;"
	const shared = `git config core.worktree "$PWD";`
	for name, c := range map[string]struct{ config, script, want string }{
		"hooks that stay behind":    {script: husky, want: "add .husky/_ to worktree.copy"},
		"hooks that are copied":     {script: husky, config: "worktree.copy = [.husky/_]"},
		"hooks that are tracked":    {script: husky + "git add .; git commit -qm hooks"},
		"hooks by absolute path":    {script: husky + `git config core.hooksPath "$PWD/.husky/_"`},
		"no hooks anywhere":         {script: "git config core.hooksPath .husky/_"},
		"a work tree that is its":   {script: shared},
		"a work tree that is all's": {script: shared + "git config extensions.worktreeConfig true", want: "--unset core.worktree"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := projecttest.New(t, c.config)
			f.Sh(c.script)
			mustStart(t, f, "IW-1", Options{})
			if said := f.User.Warnings(); !strings.Contains(said, c.want) || (c.want == "" && said != "") {
				t.Errorf("said %q, want %q", said, c.want)
			}
		})
	}
}

func TestOpenNamesTheFilesThatAnOlderWorktreeLacks(t *testing.T) {
	t.Parallel()
	f := projecttest.New(t, "worktree { copy = [.env, own], link = [data] }")
	startOne(t, f, "IW-1", Options{NoHooks: true})
	f.Sh("touch .env own data ../app-IW-1/own")
	if report := openOne(t, f, "IW-1", Options{}); report.Error != nil {
		t.Fatal(report.Error)
	}
	if said := f.User.Warnings(); strings.Count(said, ": .env, data. Copy them from "+f.Main) != 1 {
		t.Errorf("said %q", said)
	}
}
