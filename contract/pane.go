package contract

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/port"
)

// oddTexts are what a command line, tmux or a key table could take for syntax.
var oddTexts = []string{
	"plain", "ends;", ";", `ends\;`, "Enter", "C-c", "-l", "--help", "--session=x", "  two spaces",
	"#{pid} #(true) %Y", `$HOME 'a' "b" \n`, "žluť 日本 🙂", strings.Repeat("0123456789ž", 4000) + "end",
}

func sendIsLiteral(t *testing.T, w *world) {
	_, pane := w.create(w.ref)
	got := w.record(pane, false)
	for _, text := range append([]string{""}, oddTexts...) {
		w.ok(w.Send(t.Context(), w.ref, "", text))
		got.expect(text + "\r")
	}
}

func sendStaysInTheWorkspace(t *testing.T, w *world) {
	_, foreign := w.server.Open("main", w.repo)
	_, first := w.create(w.ref)
	second := port.PaneID(w.server.Split(string(first), w.ref.Dir)) // which takes focus in tmux
	w.shows(second, "ready$")
	inFirst := w.record(first, false)
	inSecond := w.record(second, false)
	w.fails(w.Send(t.Context(), w.ref, port.PaneID(foreign), "exit"), port.ErrNotFound)
	if agents, ok := optional[port.Agents](w); ok {
		w.fails(agents.Prompt(t.Context(), w.ref, port.PaneID(foreign), "exit", true), port.ErrNotFound)
	}
	w.ok(w.Send(t.Context(), w.ref, second, "two"))
	w.ok(w.Send(t.Context(), w.ref, "", "one"))
	inFirst.expect("one\r")
	inSecond.expect("two\r")
}

func panePIDAndClearLine(t *testing.T, w *world) {
	_, pane := w.create(w.ref)
	pid, err := w.PanePID(t.Context(), pane)
	w.ok(err)
	equal(t, "the process", strconv.Itoa(pid), w.shell(pane, "echo $$"))

	w.server.Type(string(pane), "echo left over\x02\x02") // with the cursor inside it
	w.shows(pane, "left over")
	w.ok(w.ClearLine(t.Context(), pane))
	w.ok(w.Send(t.Context(), w.ref, pane, "echo sum=$((40+2))."))
	w.shows(pane, "\nsum=42.")
}

func anIDThatIsNoPaneReachesNone(t *testing.T, w *world) {
	_, first := w.create(w.ref)
	ids := []port.PaneID{"", "0", port.PaneID(w.ref.Name)}
	if splitter, ok := optional[port.Splitter](w); ok {
		closed, err := splitter.OpenPane(t.Context(), w.ref, "brief", port.Down)
		w.ok(err)
		w.ok(splitter.ClosePane(t.Context(), w.ref, closed))
		ids = append(ids, closed)
	}
	reader, reads := optional[port.Reader](w)
	agents, keepsAgents := optional[port.Agents](w)
	got := w.record(first, false)
	for _, id := range ids {
		_, err := w.PanePID(t.Context(), id)
		w.fails(err, port.ErrNotFound)
		w.fails(w.ClearLine(t.Context(), id), port.ErrNotFound)
		if reads {
			_, err = reader.Read(t.Context(), id, 5)
			w.fails(err, port.ErrNotFound)
		}
		if keepsAgents {
			w.fails(agents.ReportAgent(t.Context(), id, "robot", port.Idle), port.ErrNotFound)
			w.fails(agents.ReleaseAgent(t.Context(), id, "robot"), port.ErrNotFound)
		}
	}
	w.ok(w.Send(t.Context(), w.ref, "", "only this"))
	got.expect("only this\r")
}

func openAndClosePane(split port.Split) func(*testing.T, *world) {
	return func(t *testing.T, w *world) {
		splitter := need[port.Splitter](w)
		const label = "-dev #{pid} ž;"
		made, first := w.create(w.ref)
		w.server.Show(made.ID)
		w.shell(first, "cd /")
		pane, err := splitter.OpenPane(t.Context(), w.ref, label, split)
		w.ok(err)
		w.shows(pane, "ready$")
		equal(t, "the pane's folder", w.shell(pane, "pwd -P"), w.ref.Dir)
		_, focused := w.server.Focused()
		equal(t, "the focused pane", port.PaneID(focused), first)
		panes := w.find(w.ref).Panes
		equal(t, "the number of panes", len(panes), 2)
		equal(t, "the panes", fmt.Sprint(panes[0].ID, panes[0].Label, panes[1].ID, panes[1].Label), fmt.Sprint(first, "", pane, label))

		w.ok(splitter.ClosePane(t.Context(), w.ref, pane))
		equal(t, "the number of panes", len(w.find(w.ref).Panes), 1)
		w.fails(splitter.ClosePane(t.Context(), w.ref, pane), port.ErrNotFound)
	}
}

func closePaneSparesOtherPanes(t *testing.T, w *world) {
	splitter := need[port.Splitter](w)
	other := w.home.Worktree(w.repo, "SHOP-2")
	w.create(other)
	elsewhere, err := splitter.OpenPane(t.Context(), other, "dev", port.Right)
	w.ok(err)
	_, first := w.create(w.ref)
	own, err := splitter.OpenPane(t.Context(), w.ref, "dev", port.Right)
	w.ok(err)
	users := port.PaneID(w.server.Split(string(own), w.ref.Dir))
	for _, pane := range []port.PaneID{"", first, users, elsewhere} {
		if splitter.ClosePane(t.Context(), w.ref, pane) == nil {
			t.Errorf("pane %q was closed", pane)
		}
	}
	panes := w.find(w.ref).Panes
	equal(t, "the number of panes", len(panes)+len(w.find(other).Panes), 5)
	equal(t, "the panes", fmt.Sprint(panes[0].ID, panes[1].ID, panes[1].Label), fmt.Sprint(first, users, ""))
}

func openPaneRefusesBadInput(t *testing.T, w *world) {
	splitter := need[port.Splitter](w)
	w.create(w.ref)
	_, noLabel := splitter.OpenPane(t.Context(), w.ref, "", port.Right)
	_, badSplit := splitter.OpenPane(t.Context(), w.ref, "dev", "left")
	w.home.Run(w.repo, "git", "worktree", "remove", w.ref.Dir)
	_, noFolder := splitter.OpenPane(t.Context(), w.ref, "dev", port.Right)
	if noLabel == nil || badSplit == nil || noFolder == nil || len(w.find(w.ref).Panes) != 1 {
		t.Errorf("got errors %v, %v and %v", noLabel, badSplit, noFolder)
	}
}

func readGivesTheLastLinesUnwrapped(t *testing.T, w *world) {
	reader := need[port.Reader](w)
	_, pane := w.create(w.ref)
	read := func(n int) string {
		text, err := reader.Read(t.Context(), pane, n)
		w.ok(err)
		return text
	}
	equal(t, "a fresh pane", read(3), strings.TrimSpace(testenv.Prompt))

	var lines []string
	for i := range 150 {
		lines = append(lines, fmt.Sprint("line ", i))
	}
	lines = append(lines, "", strings.Repeat("widež", 300), "last")
	file := w.home.Write("lines", strings.Join(lines, "\n")+"\n\n\n")
	w.server.Type(string(pane), "cat "+file+" -\n")
	w.shows(pane, "\nlast")
	for _, n := range []int{0, 1, 2, 120} {
		equal(t, fmt.Sprint("the last ", n), read(n), strings.Join(lines[len(lines)-n:], "\n"))
	}
	equal(t, "the end of everything", strings.HasSuffix(read(1<<40), strings.Join(lines, "\n")), true)
}
