//go:build agents && linux

package agents

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/internal/testenv/fakemodel"
	"github.com/iterative-works/iw/port"
)

// followManual gives the backend the settings of docs/attention.md.
func (w *world) followManual() {
	manual, err := os.ReadFile("../../docs/attention.md")
	w.expect("the error of reading the manual", err, nil)
	blocks := func(pattern string) (text string) {
		for _, block := range regexp.MustCompile("(?s)```"+pattern+"```").FindAllStringSubmatch(string(manual), -1) {
			text += block[1]
		}
		return text
	}
	w.Write(".tmux.conf", blocks("tmux\n(.*?)"))
	if w.Backend == testenv.Herdr {
		settings, _ := os.ReadFile(filepath.Join(w.Dir, ".config/herdr/config.toml"))
		// The icon says the same, but only by its colour.
		rows := strings.Replace(blocks("toml\n(.ui.*?)"), `"workspace"`, `"workspace", "state_text"`, 1)
		w.Write(".config/herdr/config.toml", string(settings)+rows)
		w.Restart()
	}
}

func (w *world) notices() string {
	text, _ := os.ReadFile(filepath.Join(w.Dir, "notices"))
	return string(text)
}

// The user is in another workspace. The time that the question takes to show is logged, as a figure.
func TestAttention(t *testing.T) {
	eachWorld(t, []release{pinnedRelease("claude"), pinnedRelease("codex")}, func(w *world) {
		w.followManual()
		w.Write(".config/iw/config.conf", "agentsMayAnswer = true\n"+`hooks.notify = """echo "$IW_KEY $IW_EVENT $IW_MESSAGE" >>~/notices"""`)
		home, _ := w.Open("home", w.repo)
		monitor := w.Monitor(home)
		w.iw(0, "start", first, "--no-focus", "--agent", w.kind, "--prompt", "hello")
		w.passDialogs(first)
		w.until("the first turn's notice", func() bool { return strings.Contains(w.notices(), " finished ") })
		pane := w.pane(first)

		for _, byHand := range []bool{false, true, false, true} {
			w.until("no question to show", func() bool { return !strings.Contains(monitor.Screen(), "blocked") })
			before := w.notices()
			if byHand {
				w.paste(pane, fakemodel.Run)
				w.expect("the error of Enter", w.adapter.Press(w.t.Context(), pane, port.Key("enter")), nil)
			} else {
				w.iw(0, "send", first, fakemodel.Run)
			}
			w.until("the dialog", func() bool { return strings.Contains(ansi.Strip(w.screen(pane).Text), "1. Yes") })
			asked := time.Now()
			w.until("the question to show", func() bool { return strings.Contains(monitor.Screen(), "blocked") })
			w.t.Logf("typed by hand: %v, shown after %s", byHand, time.Since(asked).Round(10*time.Millisecond))
			w.until("the question's notice", func() bool { return w.notices() != before })
			w.t.Logf("notified after %s", time.Since(asked).Round(10*time.Millisecond))
			w.t.Log("\n" + monitor.Screen())

			w.iw(0, "answer", first, "no")
			w.iw(0, "wait", first)
			added := func() string { return strings.TrimPrefix(w.notices(), before) }
			w.until("the turn's notice", func() bool { return strings.Contains(added(), " finished ") })
			if !regexp.MustCompile(`^A-1 blocked .*` + fakemodel.RanFile + `.*\nA-1 finished .*\n$`).MatchString(added()) {
				w.fail("the new notices are:\n%s\n%s", added(), w.iw(0, "log", "--json"))
			}
		}
		w.iw(0, "open", first)
		w.t.Log(w.notices())
		if w.Backend == testenv.Tmux {
			w.expect("the window", w.CLI("display", "-p", "-t", string(pane), "#{window_name} #{@iw_state}"), w.kind+" idle")
		}
	})
}

// followSkill is a model that loads the skill, and runs the commands that it finds there, one
// in each reply. A child commits a file in each turn.
func followSkill(r fakemodel.Request) (tool string, arguments map[string]any) {
	bash := func(command string) (string, map[string]any) { return "Bash", map[string]any{"command": command} }
	isLead := strings.Contains(r.Messages[0], "in parallel")
	loaded := slices.IndexFunc(r.Messages, func(message string) bool { return strings.Contains(message, "# Leading other agents") })
	switch {
	case !isLead && !r.AfterTool:
		return bash(`echo turn >>"$IW_KEY.txt" && git add . && git commit -qm Work`)
	case !isLead:
		return "", nil
	case len(r.Results) == 0:
		return "Skill", map[string]any{"skill": "iw"}
	case loaded < 0:
		return "", nil
	}
	commands := regexp.MustCompile(`(?m)^iw .*`).FindAllString(r.Messages[loaded], -1)
	if done := len(r.Results) - 1; done < len(commands) {
		return bash(commands[done])
	}
	return "", nil
}

func TestSkill(t *testing.T) {
	eachWorld(t, []release{pinnedRelease("claude")}, func(w *world) {
		const lead = "SHOP-12"
		w.model.Direct = followSkill
		w.Write(".claude/settings.json", `{"permissions": {"defaultMode": "default", "disableAutoMode": "disable", "allow": ["Bash", "Skill"]}}`)
		w.Write(".claude/skills/iw/SKILL.md", w.iw(0, "skill"))
		w.openAttached(lead)
		w.iw(0, "open", lead, "--agent", w.kind, "--prompt", "Build the orders page in parallel")
		w.passDialogs(lead)

		results := w.newest().Results
		w.t.Log(strings.Join(results, "\n"))
		w.expect("whether a command failed", slices.ContainsFunc(results, func(r string) bool { return strings.Contains(r, `"is_error":true`) }), false)
		w.contains(strings.Join(results, "\n"), "api-part, docs-part")
		w.expect("the lead's files", w.Run(w.repo+"-"+lead, "cat", "api-part.txt", "docs-part.txt"), "turn\nturn\nturn")
		w.expect("the other issues", strings.Count(w.iw(0, "list"), "\n"), 0)
	})
}

// skillFolders are those that docs/agents.md gives, where they are not .agents.
var skillFolders = map[string]string{"claude": ".claude", "qwen": ".qwen"}

func TestSkillIsFound(t *testing.T) {
	for _, r := range pinned {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, r, testenv.Tmux)
			w.Write(cmp.Or(skillFolders[w.kind], ".agents")+"/skills/iw/SKILL.md", w.iw(0, "skill"))
			w.iw(0, "start", first, "--no-focus", "--agent", w.kind, "--prompt", "hello")
			w.passDialogs(first)
			mention := regexp.MustCompile(`Split a task among parallel|/iw/SKILL\.md`) // codex may leave the description out
			told := func(r fakemodel.Request) bool { return mention.MatchString(r.Raw) }
			w.expect("whether the model was told of the skill", slices.ContainsFunc(w.model.Requests(), told), true)
		})
	}
}

// codex's sandbox lets no command connect to a socket.
func TestSandbox(t *testing.T) {
	eachWorld(t, []release{pinnedRelease("codex")}, func(w *world) {
		w.iw(0, "start", first, "--no-focus")
		for _, command := range []string{"read " + first, "wait " + first, "status " + first, "start " + second + " --no-focus"} {
			output := w.Run(w.repo, "sh", "-c", "codex sandbox -c sandbox_mode=workspace-write -- iw "+command+" 2>&1 || true")
			w.t.Log(output)
			w.contains(output, " sandbox")
		}
	})
}
