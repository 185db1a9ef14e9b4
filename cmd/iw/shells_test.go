package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/port"
)

// shellKind is a shell, and a start-up file for each way in which people set it up.
type shellKind struct {
	name, file string
	setups     map[string]string
}

func shellKinds() []shellKind {
	posix := map[string]string{"emacs": "set -o emacs", "vi": "set -o vi", "no-job-control": "set +m", "background-job": "sleep 600 &"}
	return []shellKind{
		{"bash", ".bashrc", map[string]string{
			"emacs": "", "vi": "set -o vi", "no-editor": "set +o emacs +o vi", "no-job-control": "PROMPT_COMMAND='set +m'", "background-job": "sleep 600 &",
			"rebound": `bind 'set bind-tty-special-chars off'; bind -x '"\C-e": touch ~/wrong'; bind -x '"\C-u": touch ~/wrong'`,
		}},
		{"zsh", ".zshrc", map[string]string{
			"emacs": "bindkey -e", "vi": "bindkey -v", "no-editor": "unsetopt zle", "no-job-control": "unsetopt monitor", "background-job": "sleep 600 &!",
			"vi-command-first": "bindkey -v; zle-line-init() { zle vi-cmd-mode }; zle -N zle-line-init",
			"rebound":          "wrong() { touch ~/wrong }; zle -N wrong; bindkey -e '^E' wrong '^U' wrong",
			"helper-terminal":  "zmodload zsh/zpty; zpty helper zsh -f",
		}},
		{"fish", ".config/fish/config.fish", map[string]string{
			"emacs": "", "vi": "set -g fish_key_bindings fish_vi_key_bindings", "no-job-control": "status job-control none", "background-job": "sleep 600 &",
			"rebound": `bind \ce 'touch ~/wrong'; bind \cu 'touch ~/wrong'`,
		}},
		{"dash", ".shrc", map[string]string{"no-editor": "", "no-job-control": "set +m", "background-job": "sleep 600 &"}},
		{"ksh", ".shrc", posix},
		{"mksh", ".shrc", posix},
		{"ash", ".shrc", map[string]string{"emacs": "", "vi": "set -o vi", "no-job-control": "set +m", "background-job": "sleep 600 &"}},
		{"tcsh", ".tcshrc", map[string]string{"emacs": "bindkey -e", "vi": "bindkey -v", "no-editor": "unset edit", "background-job": "sleep 600 &"}},
		{"nu", ".config/nushell/config.nu", map[string]string{"emacs": "", "vi": `$env.config.edit_mode = "vi"`}},
		{"xonsh", ".xonshrc", map[string]string{"emacs": "", "vi": "$VI_MODE = True", "readline": "$SHELL_TYPE = 'readline'"}},
		{"elvish", ".config/elvish/rc.elv", map[string]string{"default": "", "emacs": "use readline-binding", "background-job": "sh -c 'exec sleep 600' &"}},
		{"pwsh", ".config/powershell/profile.ps1", map[string]string{
			"emacs": "Set-PSReadLineOption -EditMode Emacs", "vi": "Set-PSReadLineOption -EditMode Vi", "windows": "Set-PSReadLineOption -EditMode Windows",
		}},
	}
}

// wrappers are start-up files for a pane's bash, which put the shell $INNER behind a
// terminal of its own.
var wrappers = map[string]string{
	"named-like-a-shell": `exec -a "bash (wrapper)" script -q /dev/null`,
	"not-exec":           `script -q /dev/null; exit`,
	"two-deep":           `exec script -qc 'SHELL=$INNER exec script -q /dev/null' /dev/null`,
	"missed-a-resize":    `exec script -qc 'stty rows 5 cols 20; exec $INNER' /dev/null`,
	"python":             `exec python3 -c 'import os, pty; pty.spawn(os.environ["INNER"])'`,
}

// sampled are the cases that run without IW_TEST_FULL, on tmux.
var sampled = map[string]bool{
	"bash/vi": true, "zsh/rebound": true, "fish/background-job": true, "dash/behind-named-like-a-shell": true,
	"bash/no-job-control": true, "bash/behind-missed-a-resize": true,
}

const shellsConfig = `hooks.action = """echo "$IW_PROMPT" >>~/got"""
agents.fake { kind = claude, run = "standin; stty sane" }`

// TestEveryShellAndSetup is the delivery matrix, beside TestDeliveryToEveryShell.
func TestEveryShellAndSetup(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, backend string) {
		for _, kind := range shellKinds() {
			try := func(name, setup, wrapper string) {
				name = kind.name + "/" + name
				if testenv.Full() || sampled[name] && backend == testenv.Tmux {
					t.Run(name, func(t *testing.T) {
						t.Parallel()
						shellProject(t, backend, kind, setup, wrapper).liveInShell(strings.Contains(name, "/vi"))
					})
				}
			}
			for name, setup := range kind.setups {
				try(name, setup, "")
			}
			for name, wrapper := range wrappers {
				if name == "named-like-a-shell" || kind.name == "bash" || kind.name == "fish" {
					try("behind-"+name, "", wrapper)
				}
			}
		}
	})
}

func shellProject(t *testing.T, backend string, kind shellKind, setup, wrapper string) *project {
	shell, found := run.LookPath(kind.name)
	if !found {
		t.Skipf("%s is not installed", kind.name)
	}
	outer := shell
	if wrapper != "" {
		needWrappers(t)
		outer = needProgram(t, "bash")
	}
	p := newProject(t, backend, shellsConfig, "SHELL="+outer, "INNER="+shell, "IW_LAUNCH_TIMEOUT=2m",
		"POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
	if kind.name == "tcsh" { // its /etc/csh.login may reset PATH
		setup += "\nsetenv PATH $TESTENV_PATH"
	}
	p.Write(".profile", read(p.Dir, ".profile")+"export ENV=$HOME/.shrc\n")
	if backend != testenv.Tmux { // its shells read no .profile, and ash expands nothing in ENV
		p.Setenv("ENV=" + filepath.Join(p.Dir, ".shrc"))
		p.Restart()
	}
	p.Write(kind.file, setup+"\ntouch ~/configured\n")
	p.Write(".local/share/fish/generated_completions/none", "")
	p.Write(".cache/fish/generated_completions/none", "")
	if wrapper != "" {
		if !strings.Contains(wrapper, "SHELL=") {
			wrapper = "export SHELL=$INNER; " + wrapper
		}
		p.Write(".bashrc", `test -n "$WRAPPED" || { export WRAPPED=1 ENV=~/.shrc; `+wrapper+"; }\ntouch ~/configured\n")
	}
	return p
}

func needWrappers(t *testing.T) {
	version, _ := run.Cmd{Name: "script", Args: []string{"--version"}}.Output(t.Context())
	if _, found := run.LookPath("python3"); !found || !strings.Contains(string(version), "util-linux") {
		t.Skip("the wrappers need python3, and the script of util-linux")
	}
}

// liveInShell delivers to a new pane, past a half-typed command, beside a running
// program, and to an agent.
func (p *project) liveInShell(vi bool) {
	t := p.t
	backend := adapterFor(p.Server)
	defer func() {
		if t.Failed() {
			t.Log(p.screen())
		}
	}()
	p.iw("start", "IW-1", "--prompt", "new")
	p.awaitFile("got", "new\n")
	if !paths.Exists(filepath.Join(p.Dir, "configured")) {
		t.Fatal("the start-up file has not run")
	}
	w, _ := workspaceNamed(p.Server, "app-IW-1")
	pane := w.Panes[0].ID
	pid, err := backend.PanePID(t.Context(), pane)
	if err != nil {
		t.Fatal(err)
	}
	awaitFront := func(what string, wanted func(proc.Foreground) bool) {
		t.Helper()
		testenv.Eventually(t, what, func() bool {
			fg, _ := proc.ForegroundOf(pid)
			return wanted(fg)
		})
	}
	atPrompt := func(fg proc.Foreground) bool { return fg.Shell }
	press := func(text string, then ...port.Key) {
		t.Helper()
		var keys []port.Key
		for _, r := range text {
			keys = append(keys, port.Key(strings.Replace(string(r), " ", "space", 1)))
		}
		if err := backend.(port.Keyboard).Press(t.Context(), pane, append(keys, then...)...); err != nil {
			t.Fatal(err)
		}
	}

	awaitFront("the prompt", atPrompt)
	startLine := func() {
		if vi {
			awaitFront("the line editor", func(fg proc.Foreground) bool { return fg.Editing })
			press("i", port.KeyBackspace)
		}
	}
	startLine()
	press("touch half x")
	testenv.Eventually(t, "the half-typed line", func() bool { return strings.Contains(p.screen(), "touch half") })
	press("", port.KeyEsc) // command mode in vi, and half a sequence in emacs
	if out := p.iw("open", "IW-1", "--prompt", "used"); strings.Contains(out, "new tab") {
		t.Errorf("the prompt was not seen: %s", out)
	}
	p.awaitFile("got", "new\nused\n")

	awaitFront("the prompt", atPrompt)
	p.iw("open", "IW-1", "--no-focus", "--agent", "fake")
	p.iw("send", "IW-1", "hello", "--wait", "--timeout", "1m")
	if out := p.iw("open", "IW-1", "--no-focus", "--json"); !strings.Contains(out, `"idle"`) {
		t.Errorf("the agent: %s", out)
	}
	p.iw("send", "IW-1", "quit")
	awaitFront("the prompt", atPrompt)
	if out, code := p.try("send", "IW-1", "touch half"); code == 0 {
		t.Errorf("a message went to the shell: %s", out)
	}

	startLine()
	press("dd of=eaten bs=1", port.KeyEnter)
	awaitFront("dd", func(fg proc.Foreground) bool { return fg.Program == "dd" })
	if job := proc.JobOf(pid); len(job.Leader.Args) == 0 || job.Leader.Program() != "dd" {
		t.Errorf("the job is %+v", job)
	}
	p.iw("open", "IW-1", "--prompt", "beside")
	p.awaitFile("got", "new\nused\nbeside\n")

	dir := p.worktree("IW-1")
	if read(dir, "eaten") != "" || paths.Exists(filepath.Join(dir, "half")) || paths.Exists(filepath.Join(p.Dir, "wrong")) {
		entries, _ := os.ReadDir(dir)
		t.Errorf("keys went astray: dd read %q, and there are %v", read(dir, "eaten"), entries)
	}
}
