//go:build agents && linux

package agents

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/adapters/herdr"
	"github.com/iterative-works/iw/adapters/tmux"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/internal/testenv/fakemodel"
	"github.com/iterative-works/iw/port"
)

type adapter interface {
	port.Lister
	port.Viewer
	port.Keyboard
}

// world is a scratch user with a repository named app, a backend, and a model for one release of an agent.
type world struct {
	*testenv.Server
	release
	t *testing.T
	// life ends with the test that made the world.
	life context.Context
	// columns and rows are the size of the next terminal.
	columns, rows uint16
	repo          string
	model         *fakemodel.Server
	adapter       adapter
	history       *history
}

// history has the latest commands, to show how a failure came about.
type history struct {
	mu    sync.Mutex
	lines []string
}

func (h *history) add(line string) {
	const kept = 8
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lines = append(h.lines[max(len(h.lines)-kept+1, 0):], line)
}

func (h *history) String() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return strings.Join(h.lines, "\n")
}

// eachWorld runs a test for each of the releases on each backend.
func eachWorld(t *testing.T, releases []release, test func(*world)) {
	for _, r := range releases {
		for _, backend := range []string{testenv.Tmux, testenv.Herdr} {
			t.Run(r.name+"/"+backend, func(t *testing.T) {
				t.Parallel()
				test(newWorld(t, r, backend))
			})
		}
	}
}

// step is one check of a series.
type step struct {
	name string
	test func(*world)
}

// follow takes the steps until one fails, and puts into the table's row how many have passed.
func (w *world) follow(row string, steps []step) {
	passed := 0
	defer func() {
		w.t.Logf("%s: %d of %d", w.t.Name(), passed, len(steps))
		results.note(row, w.name, fmt.Sprintf("%s:%d/%d", w.Backend[:1], passed, len(steps)))
	}()
	for _, s := range steps {
		w.history.add("--- " + s.name)
		s.test(w)
		passed++
	}
}

func newWorld(t *testing.T, r release, backend string, env ...string) *world {
	testenv.Need(t, backend)
	w := &world{t: t, release: r, life: t.Context(), columns: 80, rows: 24, model: &fakemodel.Server{}, history: &history{}}
	server := httptest.NewServer(w.model)
	t.Cleanup(server.Close)
	path := "PATH=" + r.bin() + ":" + os.Getenv("PATH")
	w.Server = testenv.Start(t, backend, slices.Concat(variables(server.URL), []string{path}, env)...)
	t.Cleanup(func() {
		w.model.Release()
		w.Stop()
		endDaemons(w.Home)
	})
	writeSettings(w.Home, server.URL)
	w.Write(".tmux.conf", "set -g default-size 80x24\n")
	w.repo = w.Repo("app")
	connect := map[string]func([]string) port.Backend{testenv.Tmux: tmux.NewWithEnv, testenv.Herdr: herdr.NewWithEnv}[backend]
	w.adapter = connect(w.Env).(adapter)
	return w
}

// in is the world for a subtest.
func (w *world) in(t *testing.T) *world {
	inner := *w
	inner.t = t
	return &inner
}

// try runs iw, and gives both its streams and its exit code.
func (w *world) try(args ...string) (string, int) {
	var output strings.Builder
	cmd := run.Cmd{Name: "iw", Args: args, Dir: w.repo, Env: w.Env, Stdout: &output, Stderr: &output, Timeout: 4 * time.Minute}
	code := run.ExitCode(cmd.Run(w.t.Context()))
	w.history.add(fmt.Sprintf("%s iw %.40q exited with %d: %.400q", time.Now().Format("15:04:05.000"), args, code, output.String()))
	return strings.TrimSpace(output.String()), code
}

// iw runs a command that must exit with the code.
func (w *world) iw(code int, args ...string) string {
	w.t.Helper()
	output, got := w.try(args...)
	if got != code {
		w.fail("iw %.60q exited with %d, not %d:\n%s", args, got, code, output)
	}
	return output
}

// fail shows every screen, and the latest commands.
func (w *world) fail(format string, args ...any) {
	w.t.Helper()
	all, _ := w.adapter.List(w.t.Context())
	for _, workspace := range all {
		screen := w.screen(workspace.Panes[0].ID)
		w.t.Logf("%s, titled %q:\n%s\n%s", workspace.Name, screen.Title, strings.TrimSpace(ansi.Strip(screen.Text)), w.record(strings.TrimPrefix(workspace.Name, "app-")))
	}
	transcript, _ := os.ReadFile(gjson.Get(w.record(first), "runs.0.transcript").Str)
	lines := strings.Split(string(transcript), "\n")
	for _, line := range lines[max(len(lines)-8, 0):] {
		w.t.Logf("%.300s", gjson.Get(line, "[timestamp,type,subtype,payload.type,message]").Raw)
	}
	w.t.Log(w.history)
	w.t.Fatalf(format, args...)
}

// record is the agents.json.
func (w *world) record(key string) string {
	text, _ := os.ReadFile(filepath.Join(w.repo, ".git/worktrees", "app-"+key, "iw/agents.json"))
	return string(text)
}

// until waits for a condition. The words complete "waiting for ...".
func (w *world) until(words string, done func() bool) {
	w.t.Helper()
	for began := time.Now(); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Since(began) > time.Minute {
			w.fail("gave up waiting for %s", words)
		}
	}
}

func (w *world) expect(what string, got, want any) {
	w.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		w.fail("%s is %.200q, not %.200q", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func (w *world) contains(text, part string) {
	w.t.Helper()
	if !strings.Contains(text, part) {
		w.fail("%.2000q lacks %q", text, part)
	}
}

// agent is the agent as status gives it.
func (w *world) agent(key string) gjson.Result {
	return gjson.Get(w.iw(0, "status", key, "--json"), "agent")
}

// asks reports whether the agent shows a question with this in its text.
func (w *world) asks(key, part string) bool {
	return strings.Contains(w.agent(key).Get("question.text").Str, part)
}

// yes is the answer that allows a command. In pi the labels are an extension's, and so never a yes to iw.
func (w *world) yes() string {
	if w.kind == "pi" {
		return "1"
	}
	return "yes"
}

func (w *world) pane(key string) port.PaneID { return w.workspace(key).Panes[0].ID }

func (w *world) workspace(key string) port.Workspace {
	all, _ := w.adapter.List(w.t.Context())
	n := slices.IndexFunc(all, func(workspace port.Workspace) bool { return workspace.Name == "app-"+key })
	if n < 0 {
		w.fail("%s has no workspace", key)
	}
	return all[n]
}

func (w *world) screen(pane port.PaneID) port.Screen {
	screens, _ := w.adapter.Screens(w.t.Context(), pane)
	return screens[pane]
}

// sees waits for the text to show, as a user would. It uses none of iw's rules.
func (w *world) sees(pane port.PaneID, text string) {
	w.t.Helper()
	w.until(text+" to show", func() bool { return strings.Contains(ansi.Strip(w.screen(pane).Text), text) })
}

// setPlanMode presses Shift+Tab until codex shows the wanted mode below its box. Just after a turn, it may
// ignore the key.
func (w *world) setPlanMode(pane port.PaneID, on bool) {
	w.t.Helper()
	const keyIsLost = 5 * time.Second
	var pressed time.Time
	w.until("codex to change its mode", func() bool {
		text := ansi.Strip(w.screen(pane).Text)
		fromBox := text[max(strings.LastIndex(text, "›"), 0):]
		if strings.Contains(fromBox, "Plan mode") == on {
			return true
		}
		if time.Since(pressed) > keyIsLost {
			w.Type(string(pane), "\x1b[Z")
			pressed = time.Now()
		}
		return false
	})
}

// press is a user's keys, at a user's pace.
func (w *world) press(pane port.PaneID, keys ...port.Key) {
	for _, key := range keys {
		if err := w.adapter.Press(w.t.Context(), pane, key); err != nil {
			w.fail("%v", err)
		}
		time.Sleep(300 * time.Millisecond)
	}
}

// paste puts text in the agent's box, as a user would.
func (w *world) paste(pane port.PaneID, text string) {
	if err := w.adapter.Paste(w.t.Context(), pane, text); err != nil {
		w.fail("%v", err)
	}
	time.Sleep(500 * time.Millisecond)
}

// ran reports whether the scripted command has been run in the worktree.
func (w *world) ran(key string) bool {
	return paths.Exists(filepath.Join(w.repo+"-"+key, fakemodel.RanFile))
}

// arrivals counts the turns that the model has been asked to begin with this message.
func (w *world) arrivals(message string) int {
	return len(slices.DeleteFunc(w.model.Requests(), func(r fakemodel.Request) bool { return r.AfterTool || r.Newest() != message }))
}

// newest is the last request that the model got.
func (w *world) newest() fakemodel.Request {
	requests := w.model.Requests()
	if len(requests) == 0 {
		return fakemodel.Request{}
	}
	return requests[len(requests)-1]
}
