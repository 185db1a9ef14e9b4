package contract

import (
	"errors"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/port"
)

// world is a server, a caller outside it, and a repository "shop" with the
// worktree of one issue.
type world struct {
	port.Required
	t       *testing.T
	subject Subject
	home    *testenv.Home
	server  Server
	repo    string
	ref     port.Ref
}

func newWorld(t *testing.T, subject Subject) *world {
	t.Helper()
	w := &world{t: t, subject: subject, home: testenv.NewHome(t)}
	w.server = subject.Start(t, w.home.Env)
	w.Required = w.backendFor(w.server.Environ())
	w.repo = w.home.Repo("shop")
	w.ref = w.home.Worktree(w.repo, "SHOP-1")
	return w
}

// backendFor is the backend as a program with this environment has it.
func (w *world) backendFor(env []string) port.Required {
	w.t.Helper()
	backend, ok := w.subject.New(env).(port.Required)
	if !ok {
		w.t.Fatalf("%s is not a port.Required, and iw works with no less", w.subject.Name)
	}
	return backend
}

// inside is the backend as a program in the pane has it.
func (w *world) inside(pane port.PaneID) port.Required {
	w.t.Helper()
	return w.backendFor(testenv.ParseEnv(w.shell(pane, "env")))
}

// shell runs a command line in the pane, and returns its output.
func (w *world) shell(pane port.PaneID, line string) string {
	return w.home.OutputOfTyped(line, func(text string) { w.server.Type(string(pane), text) })
}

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
