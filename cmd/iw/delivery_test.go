package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
)

// recordingAction is an action that records its prompt, its environment, how often it
// ran, and any input that was waiting for it.
const recordingAction = `hooks.action = """
stty -icanon min 0 time 2; cat >stray; stty icanon
printf %s "$IW_PROMPT" >variable; cp "$IW_PROMPT_FILE" file
echo "ran $FROM_RC" >>runs
"""`

func (p *project) checkRecorded(key, prompt, fromRC string) {
	p.t.Helper()
	dir := p.worktree(key)
	testenv.Eventually(p.t, "the action of "+key, func() bool { return read(dir, "runs") != "" })
	for name, want := range map[string]string{"runs": "ran " + fromRC + "\n", "stray": "", "variable": prompt, "file": prompt} {
		if got := read(dir, name); got != want {
			p.t.Errorf("%s: %s is %.200q, want %.200q", key, name, got, want)
		}
	}
	if paths.Exists(filepath.Join(dir, "pwned")) {
		p.t.Errorf("%s: the prompt was executed", key)
	}
}

var prompts = []string{
	"fix the bug",
	`'single' "double" \back\\slash $(touch pwned) ` + "`touch pwned`" + ` $HOME !! #{pane_id} ; & | > pwned;`,
	"line one\r\nline two\n\n\ttouch pwned\n",
	"--leading-dash žluťoučký 日本語 🙂 \xff\xfe",
	"\x03\x04\x1b[201~\x1b[2J\x15\x7f touch pwned\r",
	strings.Repeat("0123456789abcde\n", 100<<10/16),
}

// startupFiles has, for each shell, a start-up file that misbehaves in the way
// that the worktree's name asks for.
var startupFiles = map[string][2]string{
	"bash": {".bashrc", `export FROM_RC=bash; case $PWD in
*-SLOW-*) sleep 1;;
*-DRAIN-*) for i in 1 2 3 4 5; do read -r -t 0.2 -n 10000 _; done;;
*-KEY-*) read -r -n 1 _;;
*-EXEC-*) exec dash -i;;
*-CD-*) cd /;;
esac`},
	"zsh": {".zshrc", `export FROM_RC=zsh; case $PWD in
*-SLOW-*) sleep 1;;
*-DRAIN-*) for i in 1 2 3 4 5; do read -r -t 0.2 -k 20 _; done;;
*-KEY-*) read -r -k 1;;
*-EXEC-*) exec bash --norc;;
*-CD-*) cd /;;
esac`},
	"fish": {".config/fish/config.fish", `set -gx FROM_RC fish; set fish_greeting; switch $PWD
case '*-SLOW-*'; sleep 1
case '*-DRAIN-*'; stty -icanon min 0 time 10; cat >/dev/null; stty icanon
case '*-KEY-*'; read -n 1 -P '' answer
case '*-EXEC-*'; exec bash --norc
case '*-CD-*'; cd /
end`},
	"dash": {".dashrc", `export FROM_RC=dash; case $PWD in
*-SLOW-*) sleep 1;;
*-DRAIN-*) read -r _; read -r _;;
*-KEY-*) read -r _;;
*-EXEC-*) exec bash --norc;;
*-CD-*) cd /;;
esac`},
}

func needProgram(t *testing.T, name string) string {
	t.Helper()
	path, found := run.LookPath(name)
	if !found && os.Getenv("CI") != "" {
		t.Fatalf("%s is not installed", name)
	} else if !found {
		t.Skipf("%s is not installed", name)
	}
	return path
}

func TestDeliveryToEveryShell(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, backend string) {
		for s, shell := range slices.Sorted(maps.Keys(startupFiles)) {
			t.Run(shell, func(t *testing.T) {
				t.Parallel()
				rc := startupFiles[shell]
				p := newProject(t, backend, recordingAction, "SHELL="+needProgram(t, shell), "ENV=${HOME}/.dashrc", "IW_LAUNCH_TIMEOUT=2m")
				p.Write(rc[0], rc[1])
				// Or fish would read every man page on its first start.
				p.Write(".local/share/fish/generated_completions/none", "")
				p.Write(".cache/fish/generated_completions/none", "")
				var wg sync.WaitGroup
				sent := map[string]string{}
				quirks := []string{"SLOW", "DRAIN", "KEY", "EXEC", "CD"}
				for q, quirk := range quirks {
					for n, prompt := range prompts {
						// The sample gives each shell every quirk and every prompt, in other pairs.
						if !testenv.Full() && (n+s)%len(quirks) != q {
							continue
						}
						key := fmt.Sprintf("%s-%d", quirk, n)
						sent[key] = prompt
						wg.Go(func() {
							if output, code := p.try("start", key, "--prompt="+prompt); code != 0 {
								t.Errorf("%s: exit %d: %s", key, code, output)
							}
						})
					}
				}
				wg.Wait()
				for key, prompt := range sent {
					p.checkRecorded(key, prompt, shell)
				}
			})
		}
	})
}

func TestAQuestionOfAStartUpFileIsLeftToTheUser(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string]string{"a line": "", "one key": "-n 1", "through the line editor": "-e"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, testenv.Tmux, recordingAction, "IW_LAUNCH_TIMEOUT=3s")
			p.Write(".bashrc", `export FROM_RC=asked; read -r `+flags+` -p 'Update? [Y/n] ' word; echo "$word" >~/heard`)
			if output, code := p.try("start", "IW-1", "--prompt", "hello"); code != 1 || !strings.Contains(output, "The job is kept") {
				t.Fatalf("exit %d: %s", code, output)
			}
			testenv.Eventually(t, "the question", func() bool { return strings.Contains(p.screen(), "Update?") })
			p.CLI("send-keys", "-t", "app-IW-1:", "n", "Enter")
			p.checkRecorded("IW-1", "hello", "asked")
			if heard := read(p.Dir, "heard"); heard != "n\n" {
				t.Errorf("the question read %q", heard)
			}
		})
	}
}

func TestAutomaticPanesShareTheRoom(t *testing.T) {
	t.Parallel()
	var panes string
	for n := range 5 {
		panes += fmt.Sprintf("panes.p%d { run = cat, split = down, auto = true }\n", n)
	}
	p := newProject(t, testenv.Tmux, panes)
	p.iw("start", "IW-1", "--no-focus")
	heights := strings.Fields(p.CLI("list-panes", "-t", "app-IW-1:", "-F", "#{pane_height}"))
	if len(heights) != 6 || slices.ContainsFunc(heights, func(rows string) bool { return rows < "3" || len(rows) > 1 }) {
		t.Errorf("the panes have %v rows", heights)
	}
}

// gate makes bash stop in its start-up file, in this terminal mode, until the
// returned function is called.
func (p *project) gate(mode string) (open func()) {
	fifo := filepath.Join(p.Root, "gate")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		p.t.Fatal(err)
	}
	p.Write(".bashrc", "export FROM_RC=gate; stty "+mode+"; read -r _ <"+fifo+"; stty sane")
	return func() {
		p.Write(".bashrc", "export FROM_RC=gate")
		if err := os.WriteFile(fifo, []byte("\n"), 0o600); err != nil {
			p.t.Fatal(err)
		}
	}
}

// screen is the text of the first pane of IW-1.
func (p *project) screen() string {
	w, found := workspaceNamed(p.Server, "app-IW-1")
	if !found {
		return ""
	}
	text, _ := adapterFor(p.Server).Read(p.t.Context(), w.Panes[0].ID, 200)
	return text
}

func TestFenceDiscardsRetypedLines(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, backend string) {
		p := newProject(t, backend, recordingAction, "IW_LAUNCH_TIMEOUT=1ms")
		open := p.gate("-icanon")
		if output, code := p.try("start", "IW-1", "--prompt", "hello"); code != 1 || !strings.Contains(output, "The job is kept") {
			t.Fatalf("exit %d: %s", code, output)
		}
		testenv.Eventually(t, "three launcher lines", func() bool { return strings.Count(p.screen(), "/bin/sh") >= 3 })
		open()
		p.checkRecorded("IW-1", "hello", "gate")
	})
}

func TestNothingIsTypedAtAPassphrasePrompt(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, backend string) {
		// The limit outlasts the time that a shell in line mode gets to settle.
		p := newProject(t, backend, recordingAction, "IW_LAUNCH_TIMEOUT=3s")
		p.Write(".bashrc", `export FROM_RC=secret; read -r -s -p 'Passphrase: ' word; echo "$word" >~/heard`)
		if output, code := p.try("start", "IW-1", "--prompt", "hello"); code != 1 || !strings.Contains(output, "The job is kept") {
			t.Fatalf("exit %d: %s", code, output)
		}
		testenv.Eventually(t, "the question", func() bool { return strings.Contains(p.screen(), "Passphrase:") })
		w, _ := workspaceNamed(p.Server, "app-IW-1")
		typeLine(p.Server, w.Panes[0].ID, "sesame")
		p.checkRecorded("IW-1", "hello", "secret")
		if heard := read(p.Dir, "heard"); heard != "sesame\n" {
			t.Errorf("the prompt read %q", heard)
		}
	})
}

func TestKeptJobRunsOnTheNextOpen(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, backend string) {
		p := newProject(t, backend, recordingAction, "IW_LAUNCH_TIMEOUT=1s")
		p.Write(".bashrc", "exec cat >~/eaten")
		if output, code := p.try("start", "IW-1", "--prompt", "kept"); code != 1 || !strings.Contains(output, "Nothing has started") {
			t.Fatalf("exit %d: %s", code, output)
		}
		testenv.Eventually(t, "cat", func() bool { return paths.Exists(filepath.Join(p.Dir, "eaten")) })
		p.Write(".bashrc", "export FROM_RC=mended")
		p.Setenv("IW_LAUNCH_TIMEOUT=1m")
		p.iw("open", "IW-1")
		p.checkRecorded("IW-1", "kept", "mended")
		if eaten := read(p.Dir, "eaten"); eaten != "" {
			t.Errorf("cat was sent %q", eaten)
		}
	})
}

func TestLargePrompts(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.Tmux, `hooks.action = """echo "${IW_PROMPT-unset}" >variable; cp "$IW_PROMPT_FILE" copy; mv copy file"""`)
	largest := strings.Repeat("a\x00\n$(x)b", 10<<20/8)
	p.iw("start", "IW-1", "--prompt-file", p.Write("largest", largest))
	testenv.Eventually(t, "the prompt", func() bool { return read(p.worktree("IW-1"), "file") == largest })
	if got := read(p.worktree("IW-1"), "variable"); got != "unset\n" {
		t.Errorf("IW_PROMPT is %.40q, want it unset rather than cut", got)
	}

	refused := func(prompt, cause string) {
		t.Helper()
		if output, code := p.try("start", "IW-2", "--prompt-file", p.Write("prompt", prompt)); code != 1 || !strings.Contains(output, cause) || paths.Exists(p.worktree("IW-2")) {
			t.Errorf("exit %d: %s", code, output)
		}
	}
	refused(largest+"!", "larger than 10 MB")
	p.Write(".config/iw/config.conf", `hooks.action = """echo "$IW_PROMPT" """`)
	p.Write(filepath.Join(p.dir, ".iw/config.conf"), "")
	refused(strings.Repeat("a", 100<<10+1), "IW_PROMPT_FILE")
}

// Outside the backend, on a terminal, iw asks for consent and attaches while the
// shell is still too slow to take the job.
func TestAttachDoesNotWaitForDelivery(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, backend string) {
		p := newProject(t, backend, "")
		p.Write(filepath.Join(p.dir, ".iw/config.conf"), `hooks.setup = ["touch set-up"]`)
		open := p.gate("sane; echo held-at-the-gate")
		terminal := p.NewTerminal()
		terminal.Start(p.dir, iwPath(), "start", "IW-1")
		shows := func(text string) {
			t.Helper()
			testenv.Eventually(t, text, func() bool { return strings.Contains(terminal.Output(), text) })
		}
		shows("Allow this?")
		terminal.Type("y\r")
		shows("Attaching to " + adapterFor(p.Server).Describe().Noun + "...")
		shows("held-at-the-gate")
		open()
		testenv.Eventually(t, "setup", func() bool { return paths.Exists(filepath.Join(p.worktree("IW-1"), "set-up")) })
	})
}
