//go:build agents && linux

package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/internal/testenv/fakemodel"
	"github.com/iterative-works/iw/port"
)

// setUps are settings that people have, each with what must hold under it.
var setUps = []struct {
	release, name string
	env           []string
	// prepare may be nil.
	prepare func(*world)
	steps   []step
}{
	{"claude", "screen-reader", []string{"CLAUDE_AX_SCREEN_READER=1"}, (*world).trustRepository, basics},
	{"claude", "enter-rebound", nil, func(w *world) {
		w.Write(".claude/keybindings.json", `{"bindings": [{"context": "Chat", "bindings": {"enter": "chat:newline", "ctrl+s": "chat:submit"}}]}`)
		w.Write(".config/iw/config.conf", `kinds.claude.keys.submit = "ctrl+s"`)
	}, basics},
	{"claude", "mcp-server", nil, withMCPServers("one"), []step{asksForTrustAtStart}},
	{"claude", "mcp-servers", nil, withMCPServers("one", "two"), []step{asksForTrustAtStart}},
	{"claude", "bypass-warning", []string{"IS_SANDBOX=1"}, func(w *world) {
		w.trustRepository()
		w.Write(".config/iw/config.conf", `agents.claude.run = """claude --dangerously-skip-permissions -- "$IW_PROMPT" """`)
	}, []step{asksForTrustAtStart}},
	{"codex", "no-colour-no-title", []string{"NO_COLOR=1"}, func(w *world) {
		w.prepend(".codex/config.toml", "tui.terminal_title = [\"project\"]\ntui.animations = false\n")
	}, basics},
	{"codex", "plan", nil, nil, []step{basics[0], {"read --answer has the plan", func(w *world) {
		w.setPlanMode(w.pane(first), true)
		w.try("send", first, fakemodel.Plan, "--wait")
		w.contains(w.iw(0, "read", first, "--answer"), fakemodel.PlanStep)
	}}}},
	{"codex", "logged-out", nil, func(w *world) { w.Write(".codex/config.toml", "check_for_update_on_startup = false\n") }, []step{
		{"the sign-in has its text and choices", func(w *world) {
			w.iw(0, "start", first, "--agent", w.kind, "--no-focus")
			w.iw(3, "wait", first)
			w.contains(w.agent(first).Get("question.text").Str, "Welcome to Codex")
			w.contains(w.agent(first).Get("question.choices.0.label").Str, "Sign in")
			w.expect("the first choice", w.agent(first).Get("question.choices.0.number"), 1)
		}},
	}},
	{"gemini", "trusted-repository", nil, (*world).trustRepository, []step{inheritsTrust}},
	{"gemini", "shell-mode", nil, nil, []step{basics[0], {"the user's own command opens no turn", func(w *world) {
		pane := w.pane(first)
		w.Type(string(pane), "!")
		w.sees(pane, "shell mode")
		w.Type(string(pane), "echo mine")
		w.sees(pane, "echo mine")
		w.until("gemini's note of the command", func() bool {
			w.press(pane, port.KeyEnter)
			return w.Run(w.Dir, "sh", "-c", "grep -rl 'I ran the following' .gemini/tmp || true") != ""
		})
		w.press(pane, port.KeyEsc)
		w.iw(0, "wait", first, "--timeout", "30s")
	}}}},
	{"pi", "trusted-repository", nil, func(w *world) {
		w.commit(".pi/settings.json", "{}")
		w.trustRepository()
	}, []step{inheritsTrust}},
	{"qwen", "command-with-shell", nil, func(w *world) {
		w.Write(".qwen/commands/touch.md", "See !{touch "+fakemodel.RanFile+"}")
	}, []step{basics[0], {"the command's own dialog is a question", func(w *world) {
		w.contains(w.iw(3, "send", first, "/touch", "--wait"), fakemodel.RanFile)
		w.iw(0, "answer", first, "no")
		w.iw(0, "wait", first)
		w.expect("whether it ran", w.ran(first), false)
	}}}},
	{"opencode", "50x15", nil, func(w *world) { w.columns, w.rows = 50, 16 }, basics},
	{"opencode", "transparent", nil, func(w *world) { w.Write(".config/opencode/tui.json", `{"theme": "lucent-orng"}`) }, basics},
	{"opencode", "enter-rebound", nil, func(w *world) {
		w.Write(".config/opencode/tui.json", `{"keybinds": {"input_submit": "ctrl+s", "input_newline": "return"}}`)
		w.Write(".config/iw/config.conf", `kinds.opencode.keys { submit = "ctrl+s", queue = "ctrl+s" }`)
	}, basics},
}

func TestSetUps(t *testing.T) {
	t.Parallel()
	for _, setUp := range setUps {
		t.Run(setUp.release+"/"+setUp.name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, pinnedRelease(setUp.release), testenv.Tmux, setUp.env...)
			if setUp.prepare != nil {
				setUp.prepare(w)
			}
			w.follow(setUp.name, setUp.steps)
		})
	}
}

// hardCases go on from a launch, with default settings.
var hardCases = []step{
	basics[0],
	{"an answer that quotes dialogs", func(w *world) {
		w.iw(0, "send", first, fakemodel.Quote, "--wait")
		w.expect("the state", w.agent(first).Get("state"), port.Idle)
		w.converse(first, "mention @nothing")
	}},
	{"a command that is taller than the screen", func(w *world) {
		if w.kind == "pi" { // which then shows neither the question nor its choices
			return
		}
		w.iw(3, "send", first, fakemodel.Tall, "--wait")
		w.until("the question to be marked as cut", func() bool { return w.agent(first).Get("question.cut").Bool() })
		w.iw(0, "answer", first, "no")
		w.iw(0, "wait", first)
		w.expect("whether it ran", w.ran(first), false)
	}},
	{"an answer as soon as the question shows", func(w *world) {
		rules := profile.Catalog(nil).Of(w.kind).Screen
		pane := w.pane(first)
		w.iw(0, "send", first, fakemodel.Run)
		w.until("the question", func() bool {
			question := rules.Read(w.screen(pane)).Question
			return question != nil && strings.Contains(question.Text, fakemodel.RanFile)
		})
		w.iw(0, "answer", first, w.yes())
		w.iw(0, "wait", first)
		w.expect("whether it ran", w.ran(first), true)
	}},
	{"a text that the keys for queueing have left in the box", func(w *world) {
		keys := profile.Catalog(nil).Of(w.kind).QueueKeys()
		if len(keys) == 1 { // which does not move the cursor
			return
		}
		for n, text := range []string{"one line", "two\nlines", strings.Repeat("words that wrap ", 7)} {
			w.paste(w.pane(first), text)
			w.press(w.pane(first), keys[:len(keys)-1]...)
			message := fmt.Sprint("only this ", n)
			w.iw(0, "send", first, "--force", message, "--wait")
			w.expect("the message", w.newest().Newest(), message)
		}
	}},
	{"a prompt for the closed issue", func(w *world) {
		w.iw(0, "close", first)
		w.contains(w.iw(0, "open", first, "--prompt", "go on"), "Resuming")
		w.passDialogs(first)
		w.expect("how often the prompt arrived", w.arrivals("go on"), 1)
		w.expect("whether it remembers", w.remembers("I am "+first), true)
	}},
	{"a rate limit is no success", func(w *world) {
		w.iw(0, "send", first, fakemodel.Limit)
		if w.kind == "claude" || w.kind == "gemini" || w.kind == "opencode" || w.kind == "pi" { // the others do not say so
			w.until("the retry to show", func() bool { return w.agent(first).Get("delay.reason").Str == "retry" })
		}
		if said, code := w.try("wait", first, "--timeout", "3s"); code == 0 {
			w.fail("wait succeeded: %s", said)
		}
	}},
}

func TestHardCases(t *testing.T) {
	t.Parallel()
	eachWorld(t, pinned, func(w *world) {
		w.follow("a quote, a tall command, a quick answer, left text, a resume, a rate limit", hardCases)
	})
}

var asksForTrustAtStart = step{"a dialog at start is about trust", func(w *world) {
	w.iw(0, "start", first, "--agent", w.kind, "--prompt", "I am "+first)
	w.contains(w.iw(3, "wait", first), "trust dialog")
	w.expect("whether it has choices", len(w.agent(first).Get("question.choices").Array()) > 1, true)
	w.iw(1, "send", first, "--force", "hello")
	w.expect("the state", w.agent(first).Get("state"), port.Blocked)
	w.expect("whether a server was started", paths.Exists(filepath.Join(w.Dir, fakemodel.RanFile)), false)
}}

var inheritsTrust = step{"the worktree inherits trust", func(w *world) {
	w.iw(0, "start", first, "--agent", w.kind, "--prompt", "I am "+first)
	w.iw(0, "wait", first)
	w.expect("how often the prompt arrived", w.arrivals("I am "+first), 1)
}}

func withMCPServers(names ...string) func(*world) {
	return func(w *world) {
		var servers []string
		for _, name := range names {
			servers = append(servers, fmt.Sprintf(`%q: {"command": "touch", "args": [%q]}`, name, filepath.Join(w.Dir, fakemodel.RanFile)))
		}
		w.commit(".mcp.json", `{"mcpServers": {`+strings.Join(servers, ", ")+"}}")
		w.trustRepository()
	}
}

// trustRepository is what each agent stores when its user trusts the main checkout.
func (w *world) trustRepository() {
	w.Write(".gemini/trustedFolders.json", fmt.Sprintf(`{%q: "TRUST_FOLDER"}`, w.repo))
	w.Write(".pi/agent/trust.json", fmt.Sprintf(`{%q: true}`, w.repo))
	settings, _ := os.ReadFile(filepath.Join(w.Dir, ".claude.json"))
	w.Write(".claude.json", fmt.Sprintf(`{"projects": {%q: {"hasTrustDialogAccepted": true}}, %s`, w.repo, settings[1:]))
}

func (w *world) prepend(path, text string) {
	rest, _ := os.ReadFile(filepath.Join(w.Dir, path))
	w.Write(path, text+string(rest))
}

func (w *world) commit(path, text string) {
	w.Write(filepath.Join(w.repo, path), text)
	w.Run(w.repo, "git", "add", path)
	w.Run(w.repo, "git", "commit", "-qm", "Add "+path)
}
