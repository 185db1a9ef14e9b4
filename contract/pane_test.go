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

func TestSendIsLiteral(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		_, pane := w.create(w.ref)
		got := w.record(pane, false)
		for _, text := range append([]string{""}, oddTexts...) {
			w.ok(w.Send(t.Context(), w.ref, "", text))
			got.expect(text + "\r")
		}
	})
}

func TestSendStaysInTheWorkspace(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		_, foreign := w.server.Open("main", w.repo)
		_, first := w.create(w.ref)
		second := port.PaneID(w.server.Split(string(first), w.ref.Dir)) // which takes focus in tmux
		w.shows(second, "ready$")
		inFirst, inSecond := w.record(first, false), w.record(second, false)
		w.fails(w.Send(t.Context(), w.ref, port.PaneID(foreign), "exit"), port.ErrNotFound)
		w.fails(w.Prompt(t.Context(), w.ref, port.PaneID(foreign), "exit", true), port.ErrNotFound)
		w.ok(w.Send(t.Context(), w.ref, second, "two"))
		w.ok(w.Send(t.Context(), w.ref, "", "one"))
		inFirst.expect("one\r")
		inSecond.expect("two\r")
	})
}

func TestPanePIDAndClearLine(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		_, pane := w.create(w.ref)
		pid, err := w.PanePID(t.Context(), pane)
		w.ok(err)
		equal(t, "the process", strconv.Itoa(pid), w.server.Shell(string(pane), "echo $$"))

		w.server.Type(string(pane), "echo left over\x02\x02") // with the cursor inside it
		w.shows(pane, "left over")
		w.ok(w.ClearLine(t.Context(), pane))
		w.ok(w.Send(t.Context(), w.ref, pane, "echo sum=$((40+2))."))
		w.shows(pane, "\nsum=42.")
	})
}

func TestAnIDThatIsNoPaneReachesNone(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		_, first := w.create(w.ref)
		closed, err := w.OpenPane(t.Context(), w.ref, "brief", port.Down)
		w.ok(err)
		w.ok(w.ClosePane(t.Context(), w.ref, closed))
		got := w.record(first, false)
		for _, id := range []port.PaneID{closed, "", "0", port.PaneID(w.ref.Name)} {
			_, err := w.PanePID(t.Context(), id)
			w.fails(err, port.ErrNotFound)
			_, err = w.Read(t.Context(), id, 5)
			w.fails(err, port.ErrNotFound)
			w.fails(w.ClearLine(t.Context(), id), port.ErrNotFound)
			w.fails(w.ReportAgent(t.Context(), id, "robot", port.Idle), port.ErrNotFound)
			w.fails(w.ReleaseAgent(t.Context(), id, "robot"), port.ErrNotFound)
		}
		w.ok(w.Send(t.Context(), w.ref, "", "only this"))
		got.expect("only this\r")
	})
}

func TestOpenAndClosePane(t *testing.T) {
	t.Parallel()
	for _, split := range []port.Split{port.Right, port.Down, port.Tab} {
		t.Run(string(split), func(t *testing.T) {
			each(t, func(t *testing.T, w *world) {
				const label = "-dev #{pid} ž;"
				made, first := w.create(w.ref)
				w.server.Attach(made.ID)
				w.server.Shell(string(first), "cd /")
				pane, err := w.OpenPane(t.Context(), w.ref, label, split)
				w.ok(err)
				w.shows(pane, "ready$")
				equal(t, "the pane's folder", w.server.Shell(string(pane), "pwd -P"), w.ref.Dir)
				_, focused := w.server.Focused()
				equal(t, "the focused pane", port.PaneID(focused), first)
				panes := w.find(w.ref).Panes
				equal(t, "the number of panes", len(panes), 2)
				equal(t, "the panes", fmt.Sprint(panes[0].ID, panes[0].Label, panes[1].ID, panes[1].Label), fmt.Sprint(first, "", pane, label))

				w.ok(w.ClosePane(t.Context(), w.ref, pane))
				equal(t, "the number of panes", len(w.find(w.ref).Panes), 1)
				w.fails(w.ClosePane(t.Context(), w.ref, pane), port.ErrNotFound)
			})
		})
	}
}

func TestClosePaneSparesOtherPanes(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		other := w.server.Worktree(w.repo, "SHOP-2")
		w.create(other)
		elsewhere, err := w.OpenPane(t.Context(), other, "dev", port.Right)
		w.ok(err)
		_, first := w.create(w.ref)
		own, err := w.OpenPane(t.Context(), w.ref, "dev", port.Right)
		w.ok(err)
		users := port.PaneID(w.server.Split(string(own), w.ref.Dir))
		for _, pane := range []port.PaneID{"", first, users, elsewhere} {
			if w.ClosePane(t.Context(), w.ref, pane) == nil {
				t.Errorf("pane %q was closed", pane)
			}
		}
		panes := w.find(w.ref).Panes
		equal(t, "the number of panes", len(panes)+len(w.find(other).Panes), 5)
		equal(t, "the panes", fmt.Sprint(panes[0].ID, panes[1].ID, panes[1].Label), fmt.Sprint(first, users, ""))
	})
}

func TestOpenPaneRefusesBadInput(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.create(w.ref)
		_, noLabel := w.OpenPane(t.Context(), w.ref, "", port.Right)
		_, badSplit := w.OpenPane(t.Context(), w.ref, "dev", "left")
		w.server.Run(w.repo, "git", "worktree", "remove", w.ref.Dir)
		_, noFolder := w.OpenPane(t.Context(), w.ref, "dev", port.Right)
		if noLabel == nil || badSplit == nil || noFolder == nil || len(w.find(w.ref).Panes) != 1 {
			t.Errorf("got errors %v, %v and %v", noLabel, badSplit, noFolder)
		}
	})
}

func TestReadGivesTheLastLinesUnwrapped(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		_, pane := w.create(w.ref)
		read := func(n int) string {
			text, err := w.Read(t.Context(), pane, n)
			w.ok(err)
			return text
		}
		equal(t, "a fresh pane", read(3), strings.TrimSpace(testenv.Prompt))

		var lines []string
		for i := range 150 {
			lines = append(lines, fmt.Sprint("line ", i))
		}
		lines = append(lines, "", strings.Repeat("widež", 300), "last")
		file := w.server.Write("lines", strings.Join(lines, "\n")+"\n\n\n")
		w.server.Type(string(pane), "cat "+file+" -\n")
		w.shows(pane, "\nlast")
		for _, n := range []int{0, 1, 2, 120} {
			equal(t, fmt.Sprint("the last ", n), read(n), strings.Join(lines[len(lines)-n:], "\n"))
		}
		equal(t, "the end of everything", strings.HasSuffix(read(1<<40), strings.Join(lines, "\n")), true)
	})
}
