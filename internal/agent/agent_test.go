package agent

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/config"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/port"
)

func TestViews(t *testing.T) {
	dead := proc.ID{PID: 1}
	shell := proc.ID{PID: 2}
	busy := proc.ID{PID: 3}
	system := System{Alive: func(id proc.ID) bool { return id != dead }, AtPrompt: func(id proc.ID) bool { return id == shell }}
	system.Now = time.Now()
	unknown := State{Current: port.Unknown}
	reported := State{Current: port.Working, Report: port.Working}
	exited := func(ago time.Duration) State { return State{Current: port.Exited, Since: system.Now.Add(-ago)} }
	working := &port.Agent{Kind: "seen", State: port.Working}
	for name, c := range map[string]struct {
		run  Run
		seen *port.Agent
		want string
	}{
		"live":                    {Run{Kind: "ours", Owner: busy, Terminal: busy, State: unknown}, working, "ours working"},
		"silent":                  {Run{Kind: "ours", Owner: busy, Terminal: busy, State: unknown}, nil, "ours unknown"},
		"a plain action":          {Run{Owner: busy, Terminal: busy, State: unknown}, nil, ""},
		"a detected action":       {Run{Owner: busy, Terminal: busy, State: unknown}, working, "seen working"},
		"dead, at a prompt":       {Run{Kind: "ours", Owner: dead, Terminal: shell}, working, "ours exited"},
		"dead, under an editor":   {Run{Kind: "ours", Owner: dead, Terminal: busy, State: reported}, working, "ours exited"},
		"followed by another":     {Run{Kind: "ours", Owner: dead, Terminal: busy, State: exited(time.Second)}, working, "seen working"},
		"just ended":              {Run{Kind: "seen", Owner: dead, Terminal: busy, State: exited(time.Second)}, working, "seen exited"},
		"followed by its like":    {Run{Kind: "seen", Owner: dead, Terminal: busy, State: exited(time.Minute)}, working, "seen working"},
		"restored by the backend": {Run{Kind: "ours", Owner: dead, Terminal: dead, State: reported}, working, "seen working"},
		"lost in a restart":       {Run{Kind: "ours", Owner: dead, Terminal: dead, State: reported}, nil, "ours exited"},
	} {
		c.run.Pane = "p"
		var got []string
		for _, view := range (Record{Runs: []Run{c.run}}).Views([]port.Pane{{ID: "p", Agent: c.seen}}, nil, system) {
			got = append(got, view.Kind+" "+string(view.State))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestLookup(t *testing.T) {
	for _, c := range []struct {
		name  string
		given config.Agent
		// want is the kind, the command, and those that resume the last and a known conversation.
		want string
	}{
		{"codex", config.Agent{}, `codex|codex $IW_KIND_FLAGS|codex $IW_KIND_FLAGS resume --last|codex $IW_KIND_FLAGS resume "$IW_SESSION"`},
		{"mine", config.Agent{Kind: "gemini"}, `gemini|gemini|gemini --resume latest|gemini --resume "$IW_SESSION"`},
		{"opencode", config.Agent{}, `opencode|opencode $IW_KIND_FLAGS||opencode $IW_KIND_FLAGS --session "$IW_SESSION"`},
		{"mine", config.Agent{Run: "/opt/claude -x"}, `claude|/opt/claude -x|/opt/claude --continue|/opt/claude --resume "$IW_SESSION"`},
		{"mine", config.Agent{Run: "A=codex codex -x", Resume: "codex r --no-daemon"}, "codex|A=codex codex $IW_KIND_FLAGS -x|codex $IW_KIND_FLAGS r --no-daemon|codex $IW_KIND_FLAGS r --no-daemon"},
		{"claude", config.Agent{Run: "docker run claude"}, "claude|docker run claude||"},
		{"mine", config.Agent{Run: "aider"}, "mine|aider||"},
		{"robot", config.Agent{}, "robot|robot -q|robot -q again|robot -q again"},
	} {
		cfg := &config.Config{Agents: map[string]config.Agent{c.name: c.given}, Kinds: profile.Catalog{"robot": {Flags: []string{"-q"}, ResumeLast: "again"}}}
		a, err := Lookup(cfg, c.name, false)
		got := strings.Join([]string{a.Kind, a.Run, ResumeCommand(cfg.Kinds, a, false), ResumeCommand(cfg.Kinds, a, true)}, "|")
		if err != nil || got != c.want {
			t.Errorf("%s %+v: got %s, %v", c.name, c.given, got, err)
		}
	}
	if _, err := Lookup(&config.Config{Agents: map[string]config.Agent{"mine": {Resume: "x"}}}, "mine", false); err == nil {
		t.Error("an agent without a command was accepted")
	}
}

func TestKindOfAProcess(t *testing.T) {
	for args, want := range map[string]string{
		"claude --continue": "claude", "/opt/claude.exe": "claude", "node --no-warnings /bin/gemini": "gemini", "node /lib/codex.js": "codex",
		"/Python.app/Contents/MacOS/Python /bin/codex": "codex", "python3.13 -u codex.py": "codex",
		"vim claude": "", "node server.js codex": "", "node": "", "": "",
	} {
		if got := kindRunBy(nil, strings.Fields(args)); got != want {
			t.Errorf("%s: got %q, want %q", args, got, want)
		}
	}
}

func TestScrolledOff(t *testing.T) {
	for _, c := range [][3]string{
		{"# One\n- two\n- three", "• three\n> ", "# One|- two"},
		{"one\ntwo", "● one\n  two\n> ", ""},
		{"one\ntwo", "another screen", ""},
		{"same\nother\nsame\nend", "same\nend", "same|other"},
		{"first\na **long** row", "a long\n  row", "first"},
	} {
		if got := strings.Join(ScrolledOff(c[0], c[1]), "|"); got != c[2] {
			t.Errorf("%q under %q: got %q", c[0], c[1], got)
		}
	}
}

func TestProgram(t *testing.T) {
	for command, want := range map[string]string{
		`claude "$IW_PROMPT"`: "claude", "A=1 exec env B= ./x y": "./x", `A="b c" d`: "", "env -u A b": "", "$HOME/x": "", "(x)": "", "": "",
	} {
		if got := Program(command); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestMessage(t *testing.T) {
	for text, want := range map[string]string{
		"a\r\nb\rc\n\n": "a\nb\nc", "\x1b[201~\x03\x04\x7f\u009b\tž": "[201~\tž", "\x9b1": "\ufffd1", "\ufeffx": "x",
	} {
		if got := Message(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAddedLines(t *testing.T) {
	for _, c := range [][3]string{
		{"a b", "a b", ""}, {"a b", "a b c", "c"}, {"a b c", "c d e", "d e"}, {"a a", "a a a", "a"},
		{"a > footer", "a b > footer", "b"}, {"a b", "x y", "x y"}, {"a 1s", "a 2s", "2s"},
	} {
		if got := AddedLines(strings.Fields(c[0]), strings.Fields(c[1])); !slices.Equal(got, strings.Fields(c[2])) {
			t.Errorf("%q to %q: got %q", c[0], c[1], got)
		}
	}
}

func TestAnOldListingDoesNotHideAnExit(t *testing.T) {
	shell := proc.ID{PID: 1}
	owner := proc.ID{PID: 2}
	before := View{Kind: "claude", State: port.Working, Pane: "%1", Run: &Run{Owner: owner}}
	record := Record{Runs: []Run{{Pane: "%1", Kind: "claude", Owner: owner, Terminal: shell, State: State{Current: port.Exited}}}}
	panes := []port.Pane{{ID: "%1", Agent: &port.Agent{Kind: "claude", State: port.Idle}}}
	// The agent has just died, and the shell has yet to take its terminal back.
	system := System{Alive: func(id proc.ID) bool { return id == shell }, AtPrompt: func(proc.ID) bool { return false }, Now: time.Now()}
	now := record.Views(panes, nil, system)[0]
	if got := now.Following(before, system); got.State != port.Exited {
		t.Errorf("whoever waited for it sees %s", got.State)
	}
	if got := now.Following(View{}, system); got.State != port.Idle {
		t.Errorf("a newcomer, for whom this is another agent, sees %s", got.State)
	}
}
