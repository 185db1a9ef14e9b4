package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/port"
)

func scriptCommands() map[string]func(ts *testscript.TestScript, neg bool, args []string) {
	return map[string]func(*testscript.TestScript, bool, []string){
		"await":     scriptAwait,
		"until":     scriptUntil,
		"exits":     scriptExits,
		"json":      scriptJSON,
		"workspace": scriptWorkspace,
		"panes":     scriptPanes,
		"screen":    scriptScreen,
		"atprompt":  scriptAtPrompt,
		"running":   scriptRunning,
		"inside":    scriptInside,
		"type":      scriptType,
		"byhand":    scriptByHand,
		"attach":    scriptAttach,
		"focused":   scriptFocused,
		"restart":   func(ts *testscript.TestScript, _ bool, _ []string) { serverOf(ts).Restart() },
	}
}

// eventually shows the last thing seen when the wait fails.
func eventually(ts *testscript.TestScript, pattern string, look func() string) {
	wanted := regexp.MustCompile("(?m)" + pattern)
	seen := ""
	fail := func(args ...any) { ts.Fatalf("%s; last seen:\n%s", fmt.Sprint(args...), seen) }
	testenv.Eventually(testenv.Adapt(ts.Defer, fail), pattern, func() bool {
		seen = look()
		return wanted.MatchString(seen)
	})
}

// await FILE REGEXP waits until the file matches.
func scriptAwait(ts *testscript.TestScript, _ bool, args []string) {
	eventually(ts, args[1], func() string { return read(ts.MkAbs(args[0])) })
}

// until REGEXP COMMAND... runs the command again until its stdout matches.
func scriptUntil(ts *testscript.TestScript, _ bool, args []string) {
	eventually(ts, args[0], func() string {
		_ = ts.Exec(args[1], args[2:]...)
		return ts.ReadFile("stdout")
	})
}

// exits CODE COMMAND... is exec for one exact exit code.
func scriptExits(ts *testscript.TestScript, _ bool, args []string) {
	got := "0"
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		got = strings.TrimPrefix(err.Error(), "exit status ")
	}
	if got != args[0] {
		ts.Fatalf("exit code %s, want %s", got, args[0])
	}
}

// json PATH VALUE checks that stdout is one JSON value, with VALUE at the gjson PATH.
func scriptJSON(ts *testscript.TestScript, neg bool, args []string) {
	out := ts.ReadFile("stdout")
	if !gjson.Valid(out) {
		ts.Fatalf("stdout is not one JSON value:\n%s", out)
	}
	value := gjson.Get(out, args[0])
	got := value.String()
	if value.Type == gjson.Null {
		got = value.Raw
	}
	if (got == args[1]) == neg {
		ts.Fatalf("%s is %q", args[0], got)
	}
}

func mustWorkspace(ts *testscript.TestScript, name string) port.Workspace {
	w, found := workspaceNamed(serverOf(ts), name)
	if !found {
		ts.Fatalf("no workspace %s", name)
	}
	return w
}

// workspace NAME checks that the server has one of this name.
func scriptWorkspace(ts *testscript.TestScript, neg bool, args []string) {
	if _, found := workspaceNamed(serverOf(ts), args[0]); found == neg {
		ts.Fatalf("workspace %s open: %v", args[0], found)
	}
}

// panes NAME LABEL... checks the workspace's panes, in any order; "-" has no label.
func scriptPanes(ts *testscript.TestScript, _ bool, args []string) {
	count := map[string]int{}
	for _, pane := range mustWorkspace(ts, args[0]).Panes {
		count[pane.Label]++
	}
	for _, label := range args[1:] {
		count[strings.TrimPrefix(label, "-")]--
	}
	for label, extra := range count {
		if extra != 0 {
			ts.Fatalf("%+d panes labelled %q", extra, label)
		}
	}
}

// screen NAME REGEXP waits until a pane of the workspace shows a match.
func scriptScreen(ts *testscript.TestScript, _ bool, args []string) {
	eventually(ts, args[1], func() (all string) {
		for _, pane := range mustWorkspace(ts, args[0]).Panes {
			text, _ := adapterFor(serverOf(ts)).Read(context.Background(), pane.ID, 200)
			all += text + "\n"
		}
		return all
	})
}

// atprompt NAME waits until the shell in the workspace's first pane reads a
// command. A program's last visible effect comes before it has left the pane.
func scriptAtPrompt(ts *testscript.TestScript, _ bool, args []string) {
	awaitForeground(ts, args[0], "the prompt", func(fg proc.Foreground) bool { return fg.Shell && !fg.LineMode })
}

// running NAME PROGRAM waits until the program has the workspace's first pane.
func scriptRunning(ts *testscript.TestScript, _ bool, args []string) {
	awaitForeground(ts, args[0], args[1], func(fg proc.Foreground) bool { return fg.Program == args[1] })
}

func awaitForeground(ts *testscript.TestScript, workspace, words string, wanted func(proc.Foreground) bool) {
	pid, err := adapterFor(serverOf(ts)).PanePID(context.Background(), mustWorkspace(ts, workspace).Panes[0].ID)
	ts.Check(err)
	var fg proc.Foreground
	fail := func(args ...any) { ts.Fatalf("%s; last seen: %+v, %v", fmt.Sprint(args...), fg, err) }
	testenv.Eventually(testenv.Adapt(ts.Defer, fail), words, func() bool {
		fg, err = proc.ForegroundOf(pid)
		return err == nil && wanted(fg)
	})
}

// type NAME LINE types a line into the workspace's first pane. The line ^C is that key.
func scriptType(ts *testscript.TestScript, _ bool, args []string) {
	typeLine(serverOf(ts), mustWorkspace(ts, args[0]).Panes[0].ID, args[1])
}

func typeLine(s *testenv.Server, id port.PaneID, line string) {
	pane := string(id)
	tmux := s.Backend == testenv.Tmux
	switch {
	case tmux && line == "^C":
		s.CLI("send-keys", "-t", pane, "C-c")
	case tmux:
		s.CLI("send-keys", "-t", pane, "-l", line, ";", "send-keys", "-t", pane, "Enter")
	case line == "^C":
		s.CLI("pane", "send-keys", pane, "ctrl+c")
	default:
		s.CLI("pane", "run", pane, line)
	}
}

// inside NAME COMMAND... is exec in the workspace's first pane, in that shell's
// folder, with the backend left for iw to find.
func scriptInside(ts *testscript.TestScript, neg bool, args []string) {
	dir, err := os.MkdirTemp(serverOf(ts).Root, "in")
	ts.Check(err)
	script := fmt.Sprintf("unset IW_BACKEND\n%s >%[2]s/out 2>%[2]s/err\necho $? >%[2]s/code\n", run.Quote(args[1:]...), dir)
	ts.Check(os.WriteFile(filepath.Join(dir, "run"), []byte(script), 0o600))
	scriptAtPrompt(ts, false, args[:1])
	scriptType(ts, false, []string{args[0], "sh " + dir + "/run"})
	eventually(ts, `^\d+\n`, func() string { return read(dir, "code") })
	fmt.Fprint(ts.Stdout(), read(dir, "out"))
	fmt.Fprint(ts.Stderr(), read(dir, "err"))
	if code, _ := strconv.Atoi(strings.TrimSpace(read(dir, "code"))); (code != 0) != neg {
		ts.Fatalf("exit code %d\n%s%s", code, read(dir, "out"), read(dir, "err"))
	}
}

// byhand create NAME DIR, byhand rename NAME NEW and byhand close NAME do what a
// user would with the backend's own command.
func scriptByHand(ts *testscript.TestScript, _ bool, args []string) {
	s := serverOf(ts)
	var tmux, herdr []string
	switch args[0] {
	case "create":
		tmux = []string{"new-session", "-d", "-s", args[1], "-c", ts.MkAbs(args[2])}
		herdr = []string{"workspace", "create", "--label", args[1], "--cwd", ts.MkAbs(args[2]), "--no-focus"}
	case "rename":
		id := mustWorkspace(ts, args[1]).ID
		tmux = []string{"rename-session", "-t", id, args[2]}
		herdr = []string{"workspace", "rename", id, args[2]}
	case "close":
		id := mustWorkspace(ts, args[1]).ID
		tmux = []string{"kill-session", "-t", id}
		herdr = []string{"workspace", "close", id}
	default:
		ts.Fatalf("unknown verb %s", args[0])
	}
	if s.Backend == testenv.Tmux {
		s.CLI(tmux...)
	} else {
		s.CLI(herdr...)
	}
}

// attach NAME starts a real client that shows the workspace.
func scriptAttach(ts *testscript.TestScript, _ bool, args []string) {
	serverOf(ts).Attach(mustWorkspace(ts, args[0]).ID)
}

// focused NAME waits until the client shows the workspace.
func scriptFocused(ts *testscript.TestScript, _ bool, args []string) {
	eventually(ts, "^"+regexp.QuoteMeta(args[0])+"$", func() string { return focusedName(serverOf(ts)) })
}

func focusedName(s *testenv.Server) string {
	if s.Backend == testenv.Tmux {
		name, _ := s.TryCLI("list-clients", "-F", "#{client_session}")
		return name
	}
	return gjson.Get(s.CLI("workspace", "list"), "result.workspaces.#(focused==true).label").String()
}
