package contract

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/iterative-works/iw/adapters/herdr"
	"github.com/iterative-works/iw/adapters/tmux"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/internal/testenv/fakeherdr"
	"github.com/iterative-works/iw/port"
)

var subjects = []struct {
	server string
	open   func(env []string) port.Backend
	// detach is the keys that end an attached client.
	detach string
}{
	{testenv.Tmux, tmux.NewWithEnv, "\x02d"},
	{testenv.Herdr, herdr.NewWithEnv, "\x02q"},
	{testenv.FakeHerdr, herdr.NewWithEnv, "\x02q"},
}

func TestMain(m *testing.M) {
	fakeherdr.Main()
	testenv.Crowd(8)
	os.Exit(m.Run())
}

// able is a backend with every ability.
type able interface {
	port.Backend
	port.Lister
	port.Inspector
	port.Splitter
	port.Reader
	port.Agents
	port.Watcher
	port.Notifier
	port.Annotator
}

// world is a server, a caller outside it, and a repository "shop" with the
// worktree of one issue.
type world struct {
	able
	t      *testing.T
	server *testenv.Server
	open   func(env []string) port.Backend
	detach string
	repo   string
	ref    port.Ref
}

func each(t *testing.T, test func(*testing.T, *world)) {
	t.Helper()
	t.Parallel()
	for _, subject := range subjects {
		t.Run(subject.server, func(t *testing.T) {
			testenv.Need(t, subject.server)
			t.Parallel()
			s := testenv.Start(t, subject.server)
			w := &world{t: t, server: s, open: subject.open, detach: subject.detach, repo: s.Repo("shop")}
			w.able, w.ref = w.with(s.Env), s.Worktree(w.repo, "SHOP-1")
			test(t, w)
		})
	}
}

func (w *world) with(env []string) able { return w.open(env).(able) }

// inside is the backend as a program in the pane has it.
func (w *world) inside(pane port.PaneID) able { return w.with(w.server.EnvIn(string(pane))) }

func (w *world) ok(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) fails(err, kind error) {
	w.t.Helper()
	if !errors.Is(err, kind) {
		w.t.Fatalf("got error %v, want %v", err, kind)
	}
}

func equal[V comparable](t *testing.T, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Fatalf("%s is %#v, want %#v", what, got, want)
	}
}

// create returns once the shell is at its prompt.
func (w *world) create(ref port.Ref) (port.Workspace, port.PaneID) {
	w.t.Helper()
	made, err := w.Create(w.t.Context(), ref)
	w.ok(err)
	equal(w.t, "the number of panes", len(made.Panes), 1)
	w.shows(made.Panes[0].ID, "ready$")
	return made, made.Panes[0].ID
}

func (w *world) shows(pane port.PaneID, text string) {
	w.t.Helper()
	testenv.Eventually(w.t, "the pane to show "+text, func() bool { return strings.Contains(w.server.Screen(string(pane)), text) })
}

func (w *world) exists(ref port.Ref, want bool) {
	w.t.Helper()
	got, err := w.Exists(w.t.Context(), ref)
	w.ok(err)
	equal(w.t, "Exists of "+ref.Dir, got, want)
}

func (w *world) list() []port.Workspace {
	w.t.Helper()
	all, err := w.List(w.t.Context())
	w.ok(err)
	return all
}

func (w *world) find(ref port.Ref) port.Workspace {
	w.t.Helper()
	found, err := port.Resolve(w.list(), ref)
	w.ok(err)
	return found
}

func (w *world) names() string {
	w.t.Helper()
	var names []string
	for _, workspace := range w.list() {
		names = append(names, workspace.Name)
	}
	return strings.Join(names, " ")
}

// recorder is a program in a pane that keeps every byte that it is sent.
type recorder struct {
	*world
	path string
	// taken is how much of the file earlier expectations used.
	taken int
}

// record starts a recorder, which asks for bracketed paste as agents do.
func (w *world) record(pane port.PaneID, bracketed bool, env ...string) *recorder {
	w.t.Helper()
	path := filepath.Join(w.server.Root, "recorded-"+strings.Trim(string(pane), "%"))
	mode := map[bool]string{true: `\033[?2004h`}[bracketed]
	script := w.server.Write(path+".sh", "stty raw -echo\nprintf '"+mode+"listening'\nexec cat >"+path+"\n")
	w.server.Type(string(pane), "env "+run.Quote(append(env, "sh", script)...)+"\n")
	w.shows(pane, "listening")
	return &recorder{world: w, path: path}
}

func (r *recorder) all() string {
	data, _ := os.ReadFile(r.path)
	return string(data)
}

// until gives what has arrived since the last call, once that ends with end.
func (r *recorder) until(end string) string {
	r.t.Helper()
	var got string
	testenv.Eventually(r.t, "the pane's program to get its input", func() bool {
		got = r.all()[r.taken:]
		return strings.HasSuffix(got, end)
	})
	r.taken += len(got)
	return got
}

func (r *recorder) expect(want string) {
	r.t.Helper()
	if got := r.until(want[max(0, len(want)-8):]); got != want {
		r.t.Fatalf("the program got %d bytes, %.200q; want %d, %.200q", len(got), got, len(want), want)
	}
}
