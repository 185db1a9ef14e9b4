//go:build agents && linux

package agents

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/internal/testenv/fakemodel"
	"github.com/iterative-works/iw/port"
)

var (
	kinds  = profile.Kinds()
	record = flag.Bool("record", false, "record the screens that make test replays")
)

// TestRecord drives each agent as a user would, with no help from iw's rules.
func TestRecord(t *testing.T) {
	if !*record {
		t.Skip("needs -record")
	}
	for _, kind := range kinds {
		widths := []int{80, 120}
		if kind == "opencode" {
			widths = append(widths, 160) // where it has a side panel
		}
		for _, width := range widths {
			t.Run(fmt.Sprintf("%s/%d", kind, width), func(t *testing.T) {
				t.Parallel()
				r := &recorder{world: newWorld(t, kind, testenv.Tmux)}
				r.Write(".tmux.conf", fmt.Sprintf("set -g default-size %dx%d\n", width, width*3/10))
				r.startUp()
				r.plainTurns()
				r.questions()
				r.subAgents()
				if kind == "codex" {
					r.heldByDaemon()
				}
				path := fmt.Sprintf("../../internal/agent/profile/testdata/%s-%d.txtar", kind, width)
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

// keep stores the screen once the text shows, and the rest has had time to.
func (r *recorder) keep(name, text string) {
	r.sees(r.pane, text)
	time.Sleep(1500 * time.Millisecond)
	r.store(name)
}

// store puts the title on the first line, and ␛ for an escape. Colours stay only where
// they alone show which choice is highlighted.
func (r *recorder) store(name string) {
	screen := r.screen(r.pane)
	if r.kind != "opencode" || !strings.Contains(screen.Text, "select") {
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
	_, pane := r.Open("app", r.repo)
	r.pane = port.PaneID(pane)
	if r.kind == "codex" {
		r.iw(0, "agent", "install", "codex")
	}
	r.keep("shell", "$")
	r.Type(pane, strings.Join(append([]string{"clear;", r.kind}, profile.Catalog(nil).Of(r.kind).Flags...), " ")+"\n")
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
	}
}

func (r *recorder) plainTurns() {
	r.paste(r.pane, "hello there\nagent")
	r.keep("typed", "hello there")
	r.press(r.pane, port.KeyEnter)
	r.keep("answered", "You said: hello")
	r.paste(r.pane, strings.Repeat("one of many lines\n", 200)+"end")
	r.keep("pasted", "Pasted")
	r.press(r.pane, port.KeyEnter)
	r.sees(r.pane, "You said: one")
	r.say("❯ 1. Yes esc to interrupt")
	r.keep("lookalike", "You said: ❯")
	r.say(fakemodel.Long)
	r.keep("long", "line 120")
	r.say(fakemodel.Fail)
	r.keep("failed", "The scripted model")
	r.say(fakemodel.Hold)
	r.until("the model to be asked", r.model.Holding)
	r.keep("working", "")
	r.press(r.pane, port.KeyEsc)
	if r.kind == "opencode" {
		r.press(r.pane, port.KeyEsc)
	}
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
	r.say(fakemodel.Hold + " " + fakemodel.Run)
	r.until("the model to be asked", r.model.Holding)
	r.paste(r.pane, "hello there")
	r.keep("working-typed", "")
	r.model.Release()
	time.Sleep(2 * time.Second)
	r.keep("permission-typed", "")
	r.press(r.pane, port.KeyEsc, port.KeyBackspace, "ctrl+u")
	if r.kind != "codex" { // which asks only in its plan mode
		r.say(fakemodel.Ask)
		r.keep("ask", "Keep it")
		r.press(r.pane, port.KeyEsc, port.KeyBackspace, port.KeyBackspace)
	}
	r.say("/model")
	r.keep("picker", "Select ")
	r.press(r.pane, port.KeyEsc)
}

func (r *recorder) subAgents() {
	r.say(fakemodel.Delegate + " " + fakemodel.Hold + " " + fakemodel.Run)
	r.until("the model to be asked", r.model.Holding)
	if r.kind != "codex" { // whose screen does not show it
		r.keep("sub-agent", "")
	}
	r.model.Release()
	r.keep("sub-agent-permission", map[string]string{"claude": "Do you want", "codex": "Would you like", "gemini": "Allow once", "opencode": "Allow once"}[r.kind])
	if r.kind == "opencode" {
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
