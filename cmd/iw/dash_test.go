package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/testenv"
)

const robotConfig = "agent = robot\nagents.robot { kind = claude, run = standin }\n"

func TestDashboardFollowsAndActs(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, backend string) {
		p := newProject(t, backend, robotConfig)
		p.iw("start", "IW-1")
		p.iw("start", "IW-2", "--prompt", "hello")
		p.iw("wait", "IW-2") // the agent is also idle for a moment before its first turn
		p.iw("read", "IW-2")
		home, _ := workspaceNamed(p.Server, "app-IW-1")
		p.Attach(home.ID)
		s := p.shellScreen(110, 30, "iw dash")
		s.shows(`^>1 +IW-1 .*\n 2 +IW-2 +idle`)

		// A blocked agent rises, and the cursor stays with its issue.
		p.iw("send", "IW-2", "ask")
		s.shows(`(?s)1 blocked.*^ 1 +IW-2 +blocked \d+s.*^>2 +IW-1`)
		s.press("k")
		s.shows(`(?s)^─ IW-2 claude ─.*May I\? \(y/n\)`)
		if focused, _ := p.Focused(); focused != home.ID {
			t.Error("looking moved the focus")
		}
		s.press("C")
		s.shows(`claude is blocked.*\[y/N\]`)
		s.press("n\r")
		s.shows(`Kept IW-2`)
		s.press("sgo on")
		s.shows(`Answer IW-2: go on$`)
		s.press("\r")
		s.shows(`(?s)^>1 +IW-2 +idle \d+s new.*answer\[go on\]`)
		if backend == testenv.Herdr && p.Snapshot().Get("agents.0.agent_status").Str != "done" {
			t.Error("looking marked the agent as seen")
		}

		// An edit raises no event, and still shows.
		p.Write(filepath.Join(p.worktree("IW-2"), "notes"), "a line\n")
		s.press("\t")
		s.shows(`(?s)IW-2 +idle[^\n]*\?1.*diff from main.*\?\? notes`)
		p.Run(p.worktree("IW-2"), "git", "add", "notes")
		s.shows(`^ \+a line`)

		// Removal asks what iw rm asks.
		s.press("X")
		s.shows(`(?s)staged: notes.*\[y/N\]`)
		s.press("y\r")
		s.shows(`Removed IW-2`)
		s.lacks(`^.\d +IW-2`)
		if paths.Exists(p.worktree("IW-2")) {
			t.Error("the worktree is still there")
		}
		s.press("u")
		s.shows(`(?s)^.2 +IW-2 [^\n]*\+1.*Restored IW-2`)

		s.press("nnonsense\r")
		s.shows(`(?s)Invalid issue ID.*PROMPT\]: nonsense$`)
		s.press("\x15iw-3 fix it " + strings.Repeat("x", 110) + "\r")
		s.shows(`^ 1 +IW-3 +idle \d+s new`)
		s.press("/3\r")
		s.lacks(`IW-1`)
		s.press("\t")
		s.shows(`done\[fix it x+\n x+\]`)
		p.iw("wait", "IW-3") // the agent prints that before it reports idle
		s.press("C")
		s.shows(`^>1 +IW-3 .*closed`)
		s.press("\x1b")
		s.shows(`^ 1 +IW-1`)

		// The dashboard outlasts its server.
		p.Stop()
		s.lacks(`IW-1 .* open`)
		p.Resume()
		p.iw("open", "IW-1", "--prompt", "ask")
		s.shows(`^ 1 +IW-1 +blocked`)

		// A sentence gives the key, and the configured agent's prompt.
		s.press("nParse fortnights\r")
		s.shows(`parse-fortnights +Parse fortnights +idle \d+s new`)
	})
}

func TestAnAnswerIsForTheQuestionThatTheDashboardShowedLast(t *testing.T) {
	t.Parallel()
	const asker = `#!/bin/sh
ask() { printf '\033[H\033[JAllow %s?\n> 1. Once\n  2. Never' "$1"; }
printf 'asker> '
for command in ls rm; do
	until [ -e "../ask-$command" ]; do sleep 0.02; done
	ask "$command"
done
read -r _
`
	p := newProject(t, testenv.Tmux, "")
	p.Write(filepath.Join(p.Root, "asker"), asker)
	p.Write(filepath.Join(p.Dir, ".config/iw/config.conf"), `agentsMayAnswer = true # an agent may be running these tests
agents.asker { kind = asker, run = "sh ../asker" }
kinds.asker.screen { input = """^asker>(?P<text>.*)\z""", question = """^(?P<text>Allow .*\?(?:\n[> ] \d\. .*)+)\z""", yes = "^Once$" }
`)
	p.iw("start", "IW-1", "--agent", "asker")
	p.Write(filepath.Join(p.Root, "ask-ls"), "")
	s := p.shellScreen(80, 24, "iw dash; echo left $?")
	s.shows(`(?s)IW-1 +blocked.*Allow ls`)
	s.press("q")
	s.shows(`left 0`)

	p.Write(filepath.Join(p.Root, "ask-rm"), "")
	workspace, _ := workspaceNamed(p.Server, "app-IW-1")
	testenv.Eventually(t, "the next question", func() bool { return strings.Contains(p.Screen(string(workspace.Panes[0].ID)), "Allow rm") })
	if output, _ := p.try("answer", "IW-1", "yes"); !strings.Contains(output, "You may mean an earlier question") {
		t.Errorf("iw answer printed:\n%s", output)
	}
}

func TestDashboardJumps(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, backend string) {
		p := newProject(t, backend, "")
		p.iw("start", "IW-1", "IW-2")
		focused := func(name string) {
			testenv.Eventually(t, name+" to have focus", func() bool { return focusedName(p.Server) == name })
		}
		first, _ := workspaceNamed(p.Server, "app-IW-1")
		pane := string(first.Panes[0].ID)
		client := p.Attach(first.ID)
		p.Shell(pane, "true")
		p.Type(pane, "iw dash\n")
		testenv.Eventually(t, "the dashboard", func() bool { return regexp.MustCompile(`>1 \* IW-1`).MatchString(p.Screen(pane)) })
		p.Type(pane, "2")
		focused("app-IW-2")
		testenv.Eventually(t, "the dashboard to stay", func() bool { return strings.Contains(p.Screen(pane), "Opened IW-2") })
		if backend != testenv.Tmux {
			return
		}
		testenv.Eventually(t, "the client to show IW-2", func() bool { return strings.Contains(client.Output(), "[app-IW-2]") })
		closed := make(chan error, 1)
		before := len(client.Output())
		go func() {
			_, err := p.TryCLI("display-popup", "-E", "-w", "62", "-h", "17", "-d", p.dir, "-c", client.TTY.Name(), "iw dash")
			closed <- err
		}()
		testenv.Eventually(t, "the popup", func() bool { return strings.Contains(client.Output()[before:], "WORKSPACE") })
		client.Type("1")
		focused("app-IW-1")
		testenv.Eventually(t, "the popup to close", func() bool { return len(closed) > 0 })
	})
}

func TestDashboardFitsAndRestores(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.Tmux, "")
	for n := range 12 {
		key := "IW-" + strconv.Itoa(n+1)
		p.git("worktree", "add", "-q", "-b", key, p.worktree(key))
	}
	p.Run(p.worktree("IW-1"), "git", "commit", "-q", "--allow-empty", "-m", strings.Repeat("漢字", 40))
	p.Run(p.worktree("IW-2"), "git", "commit", "-q", "--allow-empty", "-m", "\x1b[2Jlanded")
	p.git("merge", "-q", "IW-2")

	s := p.shellScreen(60, 15, "clear; iw list")
	s.shows(`\A +KEY .*COMMIT\n +IW-1 +↑1 ↓1 .*漢字?…\n +IW-3 (.*\n){10} +IW-2 +merged .*\?\[2Jlanded\nready`)
	if !regexp.MustCompile(`\x1b\[(0;)?2m(\x1b\[\d+m)*IW-2`).MatchString(s.styled()) {
		t.Errorf("the merged row is not dim: %q", s.styled())
	}

	start := "clear; stty -g >../before; sh -c 'echo $$ >../pid; exec iw dash'; echo exit=$?; stty -g | cmp - ../before && echo restored\r"
	s.press(start)
	s.shows(`(?s)\A app .*^>1 +IW-1 [^\n]*…$.*No changes.*\? help\z`)
	s.press("G")
	s.shows(`(?s)12/12.*^> +IW-2 +merged`)
	s.press("?")
	s.shows(`(?s)select an issue.*commits ahead, behind`)
	s.press(" ")
	s.resize(3, 2)
	s.lacks(`IW`)
	s.resize(180, 40)
	s.shows(`(?s)WORKSPACE.*^ 1 +IW-1 .*^> +IW-2 .*u undo`)
	s.press("q")
	s.shows(`\Aexit=0\nrestored`)

	for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		s.press(start)
		s.shows(`^>1 +IW-1`)
		pid, _ := strconv.Atoi(strings.TrimSpace(read(p.Root, "pid")))
		if process, err := os.FindProcess(pid); pid < 2 || err != nil || process.Signal(sig) != nil {
			t.Fatal("no dashboard has the id", pid)
		}
		s.shows(`\A.*Interrupted\nexit=1\nrestored`)
		if modes := s.tmux.CLI("display-message", "-p", "#{alternate_on} #{cursor_flag}"); modes != "0 1" {
			t.Errorf("after %s, the alternate screen and the cursor are %s", sig, modes)
		}
	}
}

// The base can move while no file of any worktree changes.
func TestDashboardFollowsTheBase(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.Tmux, "")
	p.git("remote", "add", "origin", p.Root+"/nowhere")
	p.git("update-ref", "refs/remotes/origin/main", "main")
	for n := range 4 {
		key := "IW-" + strconv.Itoa(n+1)
		p.git("worktree", "add", "-q", "-b", key, p.worktree(key))
		p.Run(p.worktree(key), "git", "commit", "-q", "--allow-empty", "-m", key)
	}
	p.git("merge", "-q", "IW-1")
	p.git("push", "-q", ".", "main:refs/remotes/origin/main")
	s := p.screenOf(100, 45, "iw", "dash")
	// The cursor has not gone down with the merged issue.
	s.shows(`(?s)^>1 +IW-2 +↑1 ↓1 .*IW-1 +merged`)

	p.git("commit", "-q", "--allow-empty", "-m", "More")
	s.shows(`(?s)IW-2 +↑1 ↓2 .*IW-4 +↑1 ↓2 `)

	// As a fetch does after a pull request has landed.
	tree := p.git("rev-parse", "main^{tree}")
	p.git("update-ref", "refs/remotes/origin/main", p.git("commit-tree", "-m", "Land", "-p", "main", "-p", "IW-3", "-p", "IW-4", tree))
	s.shows(`IW-3 +merged.*\n 4 +IW-4 +merged`)
}

func TestPicker(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, backend string) {
		p := newProject(t, backend, "")
		for key, branch := range map[string]string{"IW-1": "IW-1-checkout", "IW-2": "IW-2-fix-login", "IW-3": "IW-3-logo"} {
			p.git("worktree", "add", "-q", "-b", branch, p.worktree(key))
		}
		s := p.shellScreen(80, 20, "iw open --no-focus; echo exit=$?")
		s.shows(`(?s)Open: +3/3.*^> +IW-1`)
		s.press("zzz\r")
		s.shows(`Nothing matches`)
		s.press("\x03")
		s.shows(`^exit=1`)

		s.press("iw open --no-focus\r")
		s.shows(`3/3`)
		s.press("flgn")
		s.shows(`(?s)1/3.*^> +IW-2`)
		s.press("\x15log\x0e")
		s.shows(`(?s)Open: log +2/3.*^> +IW-3`)
		s.press("\r")
		s.shows(`'app-IW-3' is open`)
		if _, open := workspaceNamed(p.Server, "app-IW-3"); !open {
			t.Error("the picked issue has no workspace")
		}

		s.press("cd ../app-IW-1; iw open --no-focus\r")
		s.shows(`'app-IW-1' is open`)
	})
}
