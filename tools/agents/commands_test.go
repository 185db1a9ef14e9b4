//go:build agents && linux

package agents

import (
	"slices"
	"testing"

	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/internal/testenv/fakemodel"
)

// greetFiles are where each kind looks for the user's own command /greet. codex and copilot have none.
var greetFiles = map[string]string{
	"claude":   ".claude/commands/greet.md",
	"gemini":   ".gemini/commands/greet.toml",
	"opencode": ".config/opencode/command/greet.md",
	"pi":       ".pi/agent/prompts/greet.md",
	"qwen":     ".qwen/commands/greet.md",
}

// A command that stands for a prompt has a turn, though the agent may record it unlike a message.
func TestCommands(t *testing.T) {
	t.Parallel()
	for _, r := range slices.Concat(pinned, older) {
		file, found := greetFiles[r.kind]
		if !found {
			continue
		}
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, r, testenv.Tmux)
			if r.kind == "gemini" {
				w.Write(file, `prompt = "Say hello"`)
			} else {
				w.Write(file, "Say hello")
			}
			if slices.Contains(profile.KindsWithHooks(), r.kind) {
				w.iw(0, "agent", "install", r.kind)
			}
			w.follow("a command of the user's own", commandSteps)
		})
	}
}

var commandSteps = []step{
	{"in an agent that iw has launched", func(w *world) {
		w.have(first)
		w.greet(first)
	}},
	{"in one that was typed by hand", func(w *world) {
		w.startByHand(byHand)
		w.converse(byHand, "I am "+byHand)
		w.greet(byHand)
	}},
}

func (w *world) greet(key string) {
	w.iw(0, "send", key, "/greet")
	w.iw(0, "wait", key, "--timeout", "25s") // less than iw waits for a transcript that is behind
	w.expect("the answer", w.iw(0, "read", key, "--answer"), fakemodel.Echo("Say hello"))
}
