package contract

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/port"
)

func screensShowRowsColoursAndTitle(t *testing.T, w *world) {
	viewer := need[port.Viewer](w)
	_, pane := w.create(w.ref)
	file := w.home.Write("drawing", "\x1b]2;at work\x07plain \x1b[44mblue\x1b[0m\nend\n")
	w.server.Type(string(pane), "cat "+file+" -\n")
	var screens map[port.PaneID]port.Screen
	testenv.Eventually(t, "the drawing and its title", func() bool {
		var err error
		screens, err = viewer.Screens(t.Context(), pane+"99", pane, "")
		w.ok(err)
		return strings.Contains(ansi.Strip(screens[pane].Text), "plain blue") && screens[pane].Title == "at work"
	})
	equal(t, "the number of screens", len(screens), 1)
	equal(t, "whether the colour is lost", strings.Contains(screens[pane].Text, "plain blue"), false)
}

func keysAndPastesArriveAsTyped(t *testing.T, w *world) {
	keyboard := need[port.Keyboard](w)
	_, pane := w.create(w.ref)
	got := w.record(pane, true)
	if keyboard.Press(t.Context(), pane, "y", "no such key") == nil {
		t.Error("an unknown key was accepted")
	}
	w.fails(keyboard.Press(t.Context(), "", port.KeyEnter), port.ErrNotFound)
	w.ok(keyboard.Paste(t.Context(), pane, "two\nlines;"))
	w.ok(keyboard.Press(t.Context(), pane, port.KeyDown, port.KeyLeft, port.KeyBackspace, "tab", "space", "ctrl+u", port.KeyEnter, "alt+enter", "#", "Y", ";"))
	got.expect("\x1b[200~two\nlines;\x1b[201~\x1b[B\x1b[D\x7f\t \x15\r\x1b\r#Y;")
}

func lookingSendsAFullScreenProgramNothing(t *testing.T, w *world) {
	viewer := need[port.Viewer](w)
	reader := need[port.Reader](w)
	keyboard := need[port.Keyboard](w)
	agents := need[port.Agents](w)
	_, pane := w.create(w.ref)
	const alternateScreenWithMouse = `\033[?1049h\033[?1000h\033[?1006h`
	w.server.Type(string(pane), "printf '"+alternateScreenWithMouse+"'; ")
	got := w.record(pane, false, agents.AgentEnv("claude")...)
	w.ok(agents.ReportAgent(t.Context(), pane, "claude", port.Idle))
	_, err := reader.Read(t.Context(), pane, 200)
	w.ok(err)
	_, err = viewer.Screens(t.Context(), pane)
	w.ok(err)
	w.ok(keyboard.Press(t.Context(), pane, "x"))
	got.expect("x")
}
