package contract

import (
	"os"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/port"
)

func (w *world) focused() string {
	workspace, _ := w.server.Focused()
	return workspace
}

func onlyFocusMovesTheClient(t *testing.T, w *world) {
	home, pane := w.server.Open("main", w.repo)
	w.server.Show(home)
	inside := w.inside(port.PaneID(pane))
	equal(t, "Inside", inside.Describe().Inside, true)

	made, err := inside.Create(t.Context(), w.ref)
	w.ok(err)
	if _, ok := optional[port.Splitter](w); ok {
		_, err = inside.(port.Splitter).OpenPane(t.Context(), w.ref, "dev", port.Tab)
		w.ok(err)
	}
	if _, ok := optional[port.Reader](w); ok {
		_, err = inside.(port.Reader).Read(t.Context(), made.Panes[0].ID, 5)
		w.ok(err)
	}
	w.ok(inside.Send(t.Context(), w.ref, "", "true"))
	equal(t, "the focus", w.focused(), home)
	equal(t, "the tagged workspace", w.find(w.ref).ID, made.ID)

	w.ok(inside.Focus(t.Context(), w.ref, nil))
	equal(t, "the focus", w.focused(), made.ID)
}

func focusFromOutsideNeedsATerminal(t *testing.T, w *world) {
	home, _ := w.server.Open("main", w.repo)
	w.server.Show(home)
	w.create(w.ref)
	null, err := os.Open(os.DevNull)
	w.ok(err)
	defer null.Close()
	w.fails(w.Focus(t.Context(), w.ref, nil), port.ErrDetached)
	w.fails(w.Focus(t.Context(), w.ref, &port.Terminal{In: null, Out: null, Err: null}), port.ErrDetached)
	equal(t, "the focus", w.focused(), home)
}

func focusAttachesUntilTheUserDetaches(t *testing.T, w *world) {
	w.server.Open("main", w.repo)
	made, _ := w.create(w.ref)
	terminal := w.home.NewTerminal()
	done := make(chan error, 1)
	go func() {
		done <- w.Focus(t.Context(), w.ref, &port.Terminal{In: terminal.TTY, Out: terminal.TTY, Err: terminal.TTY})
	}()
	testenv.Eventually(t, "the client to show the workspace", func() bool {
		return len(done) > 0 || (strings.Contains(terminal.Output(), "\x1b[?1049h") && w.focused() == made.ID)
	})
	if len(done) > 0 {
		t.Fatalf("Focus returned %v before the user detached", <-done)
	}
	// A client that is still starting may drop keys.
	testenv.Eventually(t, "the client to detach", func() bool {
		terminal.Type(w.subject.DetachKeys)
		_ = w.focused() // a round trip, so that the keys are read before they come again
		return len(done) > 0
	})
	w.ok(<-done)
	w.exists(w.ref, true)
}

func currentIsTheCallersWhateverHasFocus(t *testing.T, w *world) {
	home, _ := w.server.Open("main", w.repo)
	made, first := w.create(w.ref)
	second := port.PaneID(w.server.Split(string(first), w.home.Dir))
	w.shows(second, "ready$")
	w.server.Show(home)
	_, _, err := w.Current(t.Context())
	w.fails(err, port.ErrNotFound)

	for _, pane := range []port.PaneID{first, second} {
		inside := w.inside(pane)
		current, got, err := inside.Current(t.Context())
		w.ok(err)
		equal(t, "the place", current.ID+" "+string(got), made.ID+" "+string(pane))
		all, err := inside.List(t.Context())
		w.ok(err)
		for _, workspace := range all {
			equal(t, "Current of "+workspace.Name, workspace.Current, workspace.ID == made.ID)
		}
	}

	stale := w.inside(first)
	w.ok(w.Close(t.Context(), w.ref))
	_, _, err = stale.Current(t.Context())
	w.fails(err, port.ErrNotFound)
}
