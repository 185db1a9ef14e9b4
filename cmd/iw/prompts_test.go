package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
)

const gatedSetup = `hooks.setup = "until test -e ~/go; do sleep 0.05; done"
hooks.action = """echo "$IW_PROMPT$DYLD_X" >>~/got; false"""`

func (p *project) awaitFile(name, want string) {
	p.t.Helper()
	testenv.Eventually(p.t, name+" to hold "+want, func() bool { return read(p.Dir, name) == want })
}

func TestPromptsGivenDuringSetupRunInOrder(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, backend string) {
		p := newProject(t, backend, gatedSetup)
		p.iw("start", "IW-1", "--prompt", "first")
		for _, prompt := range []string{"second", "third"} {
			if out := p.iw("open", "IW-1", "--prompt", prompt); !strings.Contains(out, "starts when that has ended") {
				t.Errorf("%s: %s", prompt, out)
			}
		}
		p.Write("go", "")
		p.awaitFile("got", "first\nsecond\nthird\n")
	})
}

func TestPromptSurvivesAnUpgradeDuringSetup(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.Tmux, gatedSetup)
	old := p.command("start", "IW-1", "--prompt", "first")
	old.Name = filepath.Join(p.Root, "iw-old")
	p.Run(p.Dir, "cp", iwPath(), old.Name)
	if err := old.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	if err := os.Remove(old.Name); err != nil {
		t.Fatal(err)
	}
	p.Write("go", "")
	p.awaitFile("got", "first\n")
}

func TestJobStartsWithoutShWhereThatWouldDropVariables(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.Tmux, gatedSetup)
	p.Write("go", "")
	p.Write(".bashrc", "export DYLD_X=-pane")
	start := p.command("start", "IW-1", "--prompt", "first")
	start.Env = run.With(start.Env, "DYLD_X=-caller")
	if err := start.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	p.awaitFile("got", "first-pane\n")
}

func TestPromptForAPullRequestRunsOrIsSaidNotTo(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.Tmux, `agents.echo.run = """echo "$IW_PROMPT" >>~/got"""`)
	p.git("clone", "-q", "--bare", ".", "../origin.git")
	p.git("remote", "add", "origin", "../origin.git")
	p.git("push", "-q", "origin", "HEAD:refs/pull/9/head")
	for _, args := range []string{"start --pr 9 --agent echo", "open PR-9 --no-hooks", "open PR-9 --no-hooks --agent echo --json"} {
		if out := p.iw(append(strings.Fields(args), "--prompt", "refused")...); !strings.Contains(out, "The prompt will not run") {
			t.Errorf("%s: %s", args, out)
		}
	}
	p.iw("open", "PR-9", "--yes", "--no-hooks", "--agent", "echo", "--prompt", "accepted")
	p.awaitFile("got", "accepted\n")
	if out := p.iw("open", "PR-9", "--no-hooks", "--json", "--prompt", "nobody reads"); !strings.Contains(out, "--prompt ignored") {
		t.Errorf("with JSON: %s", out)
	}
}
