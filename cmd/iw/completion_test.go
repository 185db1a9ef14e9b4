package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
)

// Each shell completes a line with Tab, in a terminal, and a function named iw
// then shows what the line had become.
func TestCompletionInRealShells(t *testing.T) {
	t.Parallel()
	for shell, rc := range map[string]struct{ file, text string }{
		"bash": {".bashrc", `eval "$(iw completion bash)"
iw() { if [[ $1 == __complete* ]]; then command iw "$@"; else echo "ran<$*>"; fi; }`},
		"zsh": {".zshrc", `autoload -U compinit; compinit -u -D; source <(iw completion zsh)
iw() { if [[ $1 == __complete* ]]; then command iw "$@"; else echo "ran<$*>"; fi; }`},
		"fish": {".config/fish/config.fish", `iw completion fish | source
function iw; if string match -q '__complete*' -- $argv[1]; command iw $argv; else; echo "ran<$argv>"; end; end`},
	} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			if _, found := run.LookPath(shell); !found {
				t.Skip(shell, "is not installed")
			}
			p := newProject(t, testenv.Tmux, "")
			p.git("worktree", "add", "-q", "-b", "SHOP-12-login", p.worktree("SHOP-12"))
			p.git("tag", "release/1")
			p.Write(filepath.Join(p.dir, "somewhere/file"), "")
			p.Write(rc.file, rc.text+"\necho loaded\n")
			// Without this folder, fish starts to read every man page.
			p.Write(".local/share/fish/generated_completions/none", "")
			s := p.screenOf(100, 40, shell, "-i")
			s.shows("loaded")
			for typed, want := range map[string]string{
				"open SH\t":               "open SHOP-12",
				"pane SH\tlo\t":           "pane SHOP-12 logs",
				"start X-1 --base rel\t":  "start X-1 --base release/1",
				"list --backend=he\t":     "list --backend=herdr",
				"start X-1 --agent cla\t": "start X-1 --agent claude",
				"statu\t-C som\t":         "status -C somewhere/?",
			} {
				s.press("iw " + typed + "\r")
				s.shows("ran<" + want + ">")
			}
			if text := s.text(); strings.Contains(text, "not found") {
				t.Error(text)
			}
		})
	}
}
