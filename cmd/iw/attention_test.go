package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/testenv"
)

// noticeHooks are one that fails, one that lasts as long as the test's home, and one that writes to ~/notices.
const noticeHooks = `hooks.notify = [
  "exit 1",
  """while [ -d "$HOME" ]; do sleep 1; done""",
  """printf '%s\n' "$IW_PROJECT $IW_KEY $IW_EVENT: $IW_MESSAGE" >>~/notices"""
]
`

func (p *project) noticesBecome(want ...string) {
	p.t.Helper()
	testenv.Eventually(p.t, "enough notices", func() bool { return strings.Count(read(p.Dir, "notices"), "\n") >= len(want) })
	if got := read(p.Dir, "notices"); got != strings.Join(want, "\n")+"\n" {
		p.t.Fatalf("the notices are:\n%swant %q", got, want)
	}
}

func (p *project) summaryBecomes(want string) {
	p.t.Helper()
	testenv.Eventually(p.t, "the summary '"+want+"'", func() bool { return strings.TrimSpace(p.iw("summary")) == want })
}

func TestAQuestionShowsEverywhereAndIsNotifiedOnce(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.Tmux, standinConfig+"\n"+`hooks.notify = "echo from the project >>~/notices"`)
	p.Write(".config/iw/config.conf", mayAnswer+"notify = true\n"+noticeHooks)
	p.iw("start", "IW-1", "--no-focus")
	p.Open("elsewhere", p.dir)
	client := p.Attach("elsewhere")
	window := func() string {
		return p.CLI("display", "-p", "-t", "=app-IW-1:", "#{window_name}/#{@iw_state}/#{automatic-rename}")
	}

	p.iw("open", "IW-1", "--no-focus", "--prompt", "ask")
	p.iw("wait", "IW-1", "--until", "blocked")
	asked := "app IW-1 blocked: claude is waiting for an answer: May I? (y/n)"
	p.noticesBecome(asked)
	testenv.Eventually(t, "tmux's message", func() bool { return strings.Contains(client.Output(), "app-IW-1: claude is waiting") })
	if got := window(); got != "claude/blocked/0" {
		t.Errorf("the window is %s", got)
	}
	if got := p.iw("summary", "--all", "--format", "tmux", "-C", "/"); !regexp.MustCompile(`^#\[.*red.*\]1 blocked#\[default\]\n$`).MatchString(got) {
		t.Errorf("the summary for tmux is %q", got)
	}
	if got := p.iw("summary", "--verbose") + p.iw("summary", "-C", "/"); got != "1 blocked\n" {
		t.Errorf("summary has run a program, or has spoken outside a repository:\n%s", got)
	}

	p.iw("send", "IW-1", "--force", "y", "--wait")
	finished := "app IW-1 finished: claude has finished"
	p.noticesBecome(asked, finished)
	p.summaryBecomes("1 new")
	p.iw("read", "IW-1")
	p.summaryBecomes("")

	p.iw("send", "IW-1", "crash")
	p.noticesBecome(asked, finished, "app IW-1 exited: claude has exited")
	p.summaryBecomes("1 failed")
	if got := window(); !strings.HasSuffix(got, "//1") {
		t.Errorf("the window is still %s", got)
	}
	p.iw("close", "IW-1")
	p.summaryBecomes("")
}

func TestAnAgentThatOnlyReportsIsCountedAndNotified(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.Tmux, "")
	p.Write(".config/iw/config.conf", noticeHooks)
	p.iw("start", "IW-1", "--no-focus")
	workspace, _ := workspaceNamed(p.Server, "app-IW-1")
	p.Shell(string(workspace.Panes[0].ID), "for state in working blocked blocked; do iw agent report $state --kind robot; done")
	p.summaryBecomes("1 blocked")
	p.noticesBecome("app IW-1 blocked: robot is waiting for an answer")
}

func TestAWindowKeepsTheNameThatTheUserGaveIt(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.Tmux, standinConfig)
	p.iw("start", "IW-1", "--no-focus")
	p.CLI("rename-window", "-t", "=app-IW-1:", "mine")
	p.iw("open", "IW-1", "--no-focus", "--prompt", "work")
	p.iw("wait", "IW-1")
	p.iw("send", "IW-1", "crash")
	testenv.Eventually(t, "the agent's end", func() bool { return strings.Contains(p.iw("log"), "exited") })
	if got := p.CLI("display", "-p", "-t", "=app-IW-1:", "#{window_name}/#{automatic-rename}"); got != "mine/0" {
		t.Errorf("the window is %s", got)
	}
}

// committingAgent is a claude that commits in each turn.
func committingAgent(t *testing.T) (env []string) {
	programs := t.TempDir()
	for name, text := range map[string]string{
		"claude": "#!/bin/sh\nexec standin\n",
		"work":   `echo turn >>"$IW_KEY.txt" && git add . && git commit -qm "Work on $IW_KEY"`,
	} {
		if err := os.WriteFile(filepath.Join(programs, name), []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return []string{"PATH=" + programs + ":" + strings.TrimPrefix(pathWithIW(), "PATH="), "STANDIN_WORK=" + filepath.Join(programs, "work")}
}

func TestARunShowsItsStageAndNotifiesOnlyItsEnd(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, backend string) {
		p := newProject(t, backend, standinConfig, committingAgent(t)...)
		p.Write(".config/iw/config.conf", noticeHooks)
		stage := func() string {
			workspace, _ := workspaceNamed(p.Server, "app-IW-1")
			return p.Annotation(workspace.ID, "stage")
		}
		p.iw("run", "IW-1", "--agent", "robot", "--prompt", "work")
		testenv.Eventually(t, "the supervisor to see the turn end", func() bool { return strings.Contains(p.iw("log"), "turn ended") })
		p.summaryBecomes("1 ready")
		afterRun := stage()
		p.iw("close", "IW-1")
		p.iw("open", "IW-1", "--no-focus")
		if afterRun != "ready" || stage() != "ready" {
			t.Errorf("the stage was %q, and is %q in a new workspace", afterRun, stage())
		}
		p.iw("merge", "IW-1")
		p.noticesBecome("app IW-1 ready: Ready for you to review and merge", "app IW-1 merged: Merged into main")
	})
}

func TestTheSkillsCommandsMergeTwoChildren(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.Tmux, "", committingAgent(t)...)
	p.iw("start", "SHOP-12", "--no-focus")
	lead := p.worktree("SHOP-12")
	var script strings.Builder
	for _, block := range fenced.FindAllStringSubmatch(p.iw("skill"), -1) {
		script.WriteString(block[3])
	}
	if output := p.Run(lead, "sh", "-ec", script.String()); !regexp.MustCompile(`Children +api-part, docs-part\n`).MatchString(output) {
		t.Errorf("status has not listed the children:\n%s", output)
	}
	if got := read(lead, "api-part.txt") + read(lead, "docs-part.txt"); got != "turn\nturn\nturn\n" {
		t.Errorf("the lead has got %q", got)
	}
	if listed := p.iw("list"); strings.Count(listed, "\n") != 1 {
		t.Errorf("a child is left:\n%s", listed)
	}
}

func TestASocketThatIsForbiddenIsNotTakenForAStoppedServer(t *testing.T) {
	t.Parallel()
	if os.Geteuid() == 0 {
		t.Skip("root may connect to any socket")
	}
	eachBackend(t, func(t *testing.T, backend string) {
		p := newProject(t, backend, "")
		p.iw("start", "IW-1", "--no-focus")
		p.Run(p.dir, "chmod", "0", p.Socket)
		defer p.Run(p.dir, "chmod", "600", p.Socket)
		if output, code := p.try("send", "IW-1", "hello"); code != 1 || !strings.Contains(output, "sandbox") {
			t.Errorf("exit code %d:\n%s", code, output)
		}
	})
}
