//go:build agents && linux

package agents

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/internal/testenv/fakemodel"
	"github.com/iterative-works/iw/port"
)

var record = flag.Bool("record", false, "record the screens that make test replays")

// TestRecord drives each agent as a user would, with no help from iw's rules. At 80
// columns a client is attached, since agents draw otherwise once they know its colours.
func TestRecord(t *testing.T) {
	if !*record {
		t.Skip("needs -record")
	}
	for _, release := range pinned {
		// The others draw alike with and without a client. At 160 columns opencode has a side panel.
		wider := map[string][]int{"claude": {120}, "codex": {120}, "copilot": {120}, "gemini": {120}, "opencode": {120, 160}}
		for _, width := range append(wider[release.name], 80) {
			t.Run(fmt.Sprintf("%s/%d", release.name, width), func(t *testing.T) {
				t.Parallel()
				r := &recorder{world: newWorld(t, release, testenv.Tmux)}
				r.Write(".tmux.conf", fmt.Sprintf("set -g status off\nset -g default-size %dx%d\n", width, width*3/10))
				workspace, pane := r.Open("app", r.repo)
				r.pane = port.PaneID(pane)
				if width == 80 {
					r.attach(workspace)
				}
				r.startUp()
				r.plainTurns()
				r.questions()
				r.subAgents()
				if r.kind == "codex" {
					r.heldByDaemon()
				}
				path := fmt.Sprintf("../../internal/agent/profile/testdata/%s-%d.txtar", release.name, width)
				if err := os.WriteFile(path, txtar.Format(&r.screens), 0o644); err != nil {
					t.Fatal(err)
				}
			})
		}
	}
}

type recorder struct {
	*world
	pane    port.PaneID
	screens txtar.Archive
}

// keep stores the screen once the text shows and the rest stands still, which a spinner never does.
func (r *recorder) keep(name, text string) {
	r.sees(r.pane, text)
	var last port.Screen
	for looks := 0; looks < 5 && r.screen(r.pane) != last; looks++ {
		last = r.screen(r.pane)
		time.Sleep(1300 * time.Millisecond)
	}
	r.store(name)
}

// store puts the title on the first line, and ␛ for an escape. Colours stay only where
// they alone tell a hint from a draft, a picker from an answer, or which choice is highlighted.
func (r *recorder) store(name string) {
	screen := r.screen(r.pane)
	byColour := r.kind == "opencode" && (strings.Contains(screen.Text, "select") || name == "picker" || name == "quoted")
	if !byColour && name != "fresh" {
		screen.Text = ansi.Strip(screen.Text)
	}
	host, _ := os.Hostname()
	if screen.Title == host {
		screen.Title = ""
	}
	home := ("/home/tester/" + strings.Repeat("x", len(r.Root)))[:len(r.Root)]
	text := strings.NewReplacer("\x1b", "␛", r.Root, home).Replace(screen.Title + "\n" + screen.Text)
	text = regexp.MustCompile(`(?m) +$`).ReplaceAllString(text, "")
	r.screens.Files = append(r.screens.Files, txtar.File{Name: name, Data: []byte(text)})
}

func (r *recorder) say(text string) {
	r.paste(r.pane, text)
	r.press(r.pane, port.KeyEnter)
}

func (r *recorder) startUp() {
	if r.kind == "pi" {
		r.Write(filepath.Join(r.repo, ".pi/settings.json"), "{}")
	}
	if r.kind == "codex" {
		r.iw(0, "agent", "install", "codex")
	}
	r.keep("shell", "$")
	flags := map[string]string{"codex": " --no-daemon", "opencode2": " --standalone"}[r.name]
	r.Type(string(r.pane), "clear; "+r.kind+flags+"\n")
	switch r.kind {
	case "claude":
		r.keep("trust", "Trust this folder")
		r.press(r.pane, port.KeyDown, port.KeyEnter)
		r.keep("fresh", "shortcuts")
	case "codex":
		r.keep("trust", "Trust this folder")
		r.press(r.pane, port.KeyEnter)
		r.keep("hooks", "Hooks need review")
		r.press(r.pane, port.KeyEsc)
		r.keep("fresh", "shortcuts")
	case "gemini":
		r.keep("trust", "Do you trust")
		r.press(r.pane, port.KeyEnter)
		r.sees(r.pane, "is restarting")
		r.store("restarting")
		r.keep("fresh", "Type your message")
	case "opencode":
		r.keep("fresh", "Ask anything")
	case "copilot":
		r.keep("trust", "Do you trust")
		r.press(r.pane, port.KeyEnter)
		r.keep("fresh", "Manual Approval")
	case "pi":
		r.keep("trust", "Trust project folder")
		r.press(r.pane, port.KeyEnter)
		r.keep("fresh", "(auto)")
	case "qwen":
		r.sees(r.pane, "Type your message")
		r.until("its start to end", func() bool { return !strings.Contains(r.screen(r.pane).Text, "Initializing") })
		r.keep("fresh", "Type your message")
	}
}

func (r *recorder) plainTurns() {
	r.paste(r.pane, "hello there\nagent")
	r.keep("typed", "hello there")
	r.press(r.pane, port.KeyEnter)
	r.keep("answered", "You said: hello")
	r.paste(r.pane, strings.Repeat("one of many lines\n", 200)+"end")
	r.keep("pasted", "aste")
	r.press(r.pane, port.KeyEnter)
	r.sees(r.pane, "You said: one")
	r.say("❯ 1. Yes esc to interrupt")
	r.keep("lookalike", "You said: ❯")
	r.say(fakemodel.Quote)
	r.keep("quoted", "End of the quote")
	r.say(fakemodel.Stall)
	r.keep("streaming", "The start")
	r.model.Release()
	r.keep("answered-slowly", "of an answer")
	r.say(fakemodel.Long)
	r.keep("long", "line 120")
	r.say(fakemodel.Fail)
	r.keep("failed", "The scripted model")
	r.say(fakemodel.Hold)
	r.until("the model to be asked", r.model.Holding)
	r.keep("working", "")
	r.interrupt(r.pane)
	r.keep("interrupted", "")
	r.model.Release()
	r.press(r.pane, "ctrl+u")
}

func (r *recorder) questions() {
	r.say(fakemodel.Run)
	r.keep("permission", "touch ran.txt")
	r.press(r.pane, map[bool]port.Key{true: port.KeyRight, false: port.KeyDown}[r.kind == "opencode"])
	r.keep("permission-moved", "")
	r.press(r.pane, port.KeyEsc)
	r.keep("denied", "")
	if r.kind != "pi" { // which then shows neither the question nor its choices
		r.say(fakemodel.Tall)
		r.keep("tall", "one of many lines")
		r.press(r.pane, port.KeyEsc)
		r.keep("denied-tall", "")
	}
	r.say(fakemodel.Hold + " " + fakemodel.Run)
	r.until("the model to be asked", r.model.Holding)
	r.paste(r.pane, "hello there")
	r.keep("working-typed", "")
	r.model.Release()
	time.Sleep(2 * time.Second)
	r.keep("permission-typed", "")
	r.press(r.pane, port.KeyEsc, port.KeyBackspace, "ctrl+u")
	if r.kind == "codex" { // which asks only in its plan mode
		r.setPlanMode(r.pane, true)
	}
	r.say(fakemodel.Ask)
	r.keep("ask", "Back up the table")
	r.press(r.pane, port.KeyEsc, port.KeyBackspace, port.KeyBackspace)
	if r.kind == "codex" {
		r.Type(string(r.pane), "\x1b[Z")
	}
	if slices.Contains([]string{"claude", "gemini", "opencode", "qwen"}, r.kind) {
		r.say(fakemodel.Several)
		r.keep("several", "[ ]")
		r.press(r.pane, port.KeyEsc, port.KeyBackspace, port.KeyBackspace)
	}
	r.say("/model")
	r.keep("picker", cmp.Or(map[string]string{"copilot": "Search models", "pi": "Model Name", "qwen": "Select Model"}[r.kind], "Select "))
	r.press(r.pane, port.KeyEsc)
	r.keep("after-picker", "")
}

func (r *recorder) subAgents() {
	if r.kind == "pi" { // which has none
		return
	}
	r.say(fakemodel.Delegate + " " + fakemodel.Hold + " " + fakemodel.Run)
	r.until("the model to be asked", r.model.Holding)
	if r.kind != "codex" { // whose screen does not show it
		r.keep("sub-agent", "")
	}
	r.model.Release()
	r.keep("sub-agent-permission", map[string]string{"claude": "Do you want", "codex": "Would you like", "gemini": "Allow once", "opencode": "Allow once", "copilot": "Do you want", "qwen": "allow once"}[r.kind])
	if r.name == "opencode" {
		r.press(r.pane, port.KeyEsc)
		r.keep("confirm", "Reject permission")
	}
}

// heldByDaemon resumes a conversation that a session of codex's daemon has.
func (r *recorder) heldByDaemon() {
	for n, command := range []string{"codex", "codex --no-daemon resume --last"} {
		_, pane := r.Open(fmt.Sprint("app-", n), r.repo)
		r.pane = port.PaneID(pane)
		r.sees(r.pane, "$")
		r.Type(pane, "clear; "+command+"\n")
		r.sees(r.pane, "Hooks need review")
		r.press(r.pane, port.KeyEsc)
		if n == 0 {
			r.sees(r.pane, "shortcuts")
			r.say("hello daemon")
			r.sees(r.pane, "You said: hello")
		}
	}
	r.keep("held", "another app")
}
