package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/port"
)

const standinConfig = "agent = robot\nagents.robot { kind = claude, run = standin }"

// mayAnswer goes in the user's config of a test that answers, since an agent may be running the tests.
const mayAnswer = "agentsMayAnswer = true\n"

func TestFanOutScriptOfTheDocs(t *testing.T) {
	t.Parallel()
	_, script, _ := strings.Cut(read("../../docs/agents.md"), "```sh\n#!")
	script, _, _ = strings.Cut("#!"+script, "```")
	eachBackend(t, func(t *testing.T, backend string) {
		p := newProject(t, backend, standinConfig)
		fanOut := p.Write("fan-out", script)
		p.Run(p.dir, fanOut, "fix it", "IW-1", "IW-2")
		for _, key := range []string{"IW-1", "IW-2"} {
			if said := read(p.dir, key+".txt"); !strings.Contains(said, "done[fix it]") {
				t.Errorf("%s said:\n%s", key, said)
			}
		}
		out, err := run.Cmd{Name: fanOut, Args: []string{"ask", "IW-3"}, Dir: p.dir, Env: p.Env}.Output(t.Context())
		if run.ExitCode(err) != 1 || !strings.Contains(string(out), "IW-3 needs an answer") {
			t.Errorf("%v:\n%s", err, out)
		}
	})
}

func TestBuiltInAgentsTakeADashAsText(t *testing.T) {
	t.Parallel()
	fakes := t.TempDir()
	p := newProject(t, testenv.Tmux, "", "PATH="+fakes+":"+strings.TrimPrefix(pathWithIW(), "PATH="))
	for kind, want := range map[string]string{
		"claude": "<--><-x $y>", "codex": "<--no-daemon><--><-x $y>", "gemini": "<--prompt-interactive=-x $y>", "opencode": "<--prompt=-x $y>",
		"opencode2": "<--standalone><--prompt=-x $y>", "copilot": "<--interactive=-x $y>", "pi": "<--><-x $y>", "qwen": "<--prompt-interactive=-x $y>",
	} {
		help := map[string]string{"codex": "--no-daemon", "opencode2": "--standalone"}[kind]
		p.Write(".gemini/trustedFolders.json", fmt.Sprintf(`{%q: "TRUST_FOLDER"}`, p.dir))
		p.Write(filepath.Join(fakes, kind), "#!/bin/sh\necho "+help+"\nprintf '<%s>' \"$@\" >args\n")
		key := strings.ToUpper(kind) + "-1"
		p.iw("start", key, "--agent", kind, "--prompt", "-x $y")
		p.iw("wait", key, "--until", "exited")
		if read(p.worktree(key), "args") != want {
			t.Errorf("%s got %s", kind, read(p.worktree(key), "args"))
		}
	}
}

func TestEachMessageGetsItsOwnTurn(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, backend string) {
		dir := t.TempDir()
		log := filepath.Join(dir, "log")
		p := newProject(t, backend, standinConfig, "STANDIN_LOG="+log)
		p.iw("start", "IW-1", "--prompt", "hold "+dir+"/go")
		p.iw("wait", "IW-1", "--until", "working")
		following := p.command("read", "IW-1", "--follow")
		var followed strings.Builder
		following.Stdout = &followed
		follower, err := following.Start(t.Context())
		if err != nil {
			t.Fatal(err)
		}

		var senders sync.WaitGroup
		for n := range 3 {
			senders.Go(func() {
				out, code := p.try("send", "IW-1", fmt.Sprintf("message\n%d", n), "--wait")
				if code != 0 || !strings.Contains(read(log), fmt.Sprintf("done[message|%d]", n)) {
					t.Errorf("send %d exited with %d:\n%s\nafter:\n%s", n, code, out, read(log))
				}
			})
		}
		testenv.Eventually(t, "the messages to queue behind the turn", func() bool {
			return gjson.Get(read(p.dir, ".git/worktrees/app-IW-1/iw/agents.json"), "runs.0.turn.owed").Int() == 3
		})
		p.Write(dir+"/go", "")
		senders.Wait()

		p.iw("send", "IW-1", "quit")
		if err := follower.Wait(); err != nil || strings.Count(followed.String(), "done[message|") != 3 {
			t.Errorf("read --follow: %v\n%s", err, &followed)
		}
	})
}

// The stand-in reports nothing here, and draws what herdr takes for gemini at work.
func TestHerdrDetectsAWrappedAgent(t *testing.T) {
	t.Parallel()
	testenv.Need(t, testenv.Herdr)
	dir := t.TempDir()
	p := newProject(t, testenv.Herdr, "agents.boxed { kind = gemini, run = standin }", "STANDIN_REPORT="+dir+"/draw")
	p.Write(dir+"/draw", "#!/bin/sh\nprintf '\\033[H\\033[2J\\033[3J'\n[ $1 != working ] || echo 'esc to cancel'\n")
	p.iw("start", "IW-1", "--agent", "boxed", "--prompt", "hold "+dir+"/go")
	inState := func(state string) func() bool {
		return func() bool {
			agent := gjson.Get(p.iw("status", "IW-1", "--json"), "agent")
			return agent.Get("kind").Str == "gemini" && agent.Get("state").Str == state && agent.Get("since").Str != ""
		}
	}
	// Nobody waits during the turn, so only the supervisor can have seen it.
	testenv.Eventually(t, "the turn", inState("working"))
	p.Write(dir+"/go", "")
	testenv.Eventually(t, "its end", inState("idle"))
	p.iw("wait", "IW-1")
}

// Released carelessly, an agent stays in herdr's list for ever. And herdr drops
// reports about a kind that has just exited in the pane, until it has seen the next.
func TestHerdrHearsARelaunchedAgent(t *testing.T) {
	t.Parallel()
	testenv.Need(t, testenv.Herdr)
	p := newProject(t, testenv.Herdr, standinConfig)
	p.iw("start", "IW-1", "--agent", "robot")
	testenv.Eventually(t, "herdr to see the process", func() bool {
		out, err := p.TryCLI("agent", "prompt", string(mustPane(p, "app-IW-1").ID), "crash")
		return err == nil && out != ""
	})
	testenv.Eventually(t, "herdr to see it go", func() bool { return mustPane(p, "app-IW-1").Agent == nil })
	p.iw("open", "IW-1", "--prompt", "ask")
	if out, code := p.try("wait", "IW-1"); code != 3 {
		t.Errorf("exit %d:\n%s", code, out)
	}
	if out, code := p.try("send", "IW-1", "no answer"); code != 1 {
		t.Errorf("exit %d:\n%s", code, out)
	}
}

func TestHerdrResumesItsOwn(t *testing.T) {
	t.Parallel()
	testenv.Need(t, testenv.Herdr)
	fakes := t.TempDir()
	p := newProject(t, testenv.Herdr, "", "PATH="+fakes+":"+strings.TrimPrefix(pathWithIW(), "PATH="))
	p.Write(fakes+"/claude", `#!/bin/sh
herdr pane report-agent-session "$HERDR_PANE_ID" --source herdr:claude --agent claude --agent-session-id abc
echo "$*" >>launches
cat
`)
	p.iw("start", "IW-1", "--agent", "claude")
	testenv.Eventually(t, "the session", func() bool { return read(p.worktree("IW-1"), "launches") != "" })
	p.Restart()
	if out := p.iw("open", "--all"); strings.Contains(out, "Resuming") {
		t.Error(out)
	}
	w, _ := workspaceNamed(p.Server, "app-IW-1")
	p.Attach(w.ID)
	testenv.Eventually(t, "herdr to resume it", func() bool {
		return slices.Equal(strings.Fields(read(p.worktree("IW-1"), "launches")), []string{"--resume", "abc"})
	})
}

func mustPane(p *project, workspace string) port.Pane {
	w, found := workspaceNamed(p.Server, workspace)
	if !found {
		p.t.Fatalf("no workspace %s", workspace)
	}
	return w.Panes[0]
}

func TestLaunchInABridgeOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, backend string) {
		p := newProject(t, backend, `agents.robot.run = """echo "bridge[$IW_BRIDGE_DIR]"; exec standin"""`)
		for n, value := range []string{"0", "1"} {
			key := fmt.Sprint("IW-", n+1)
			p.Setenv("IW_BRIDGE=" + value)
			p.iw("start", key, "--agent", "robot")
			p.iw("send", key, "hello", "--wait")
			if out := p.iw("read", key); !strings.Contains(out, "done[hello]") || strings.Contains(out, "bridge[/") != (value == "1") {
				t.Errorf("IW_BRIDGE=%s:\n%s", value, out)
			}
			if out, code := p.try("send", key, "crash", "--wait"); code != 4 {
				t.Errorf("IW_BRIDGE=%s: exit %d:\n%s", value, code, out)
			}
		}
	})
}
