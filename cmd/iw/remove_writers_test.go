package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/testenv"
)

// slowServer outlives a hang-up. Told to end, it saves a file where it is, and one by its full path.
const slowServer = `trap '' HUP
trap 'echo flushed >flushed; mkdir -p "$IW_WORKTREE/log"; echo bye >"$IW_WORKTREE/log/last"; exit' TERM
echo up >"$HOME/up"
while :; do sleep 1 & wait; done`

func TestWhatAServerSavesAsItEndsComesBack(t *testing.T) {
	t.Parallel()
	for _, layout := range []repoLayout{{name: "near"}, {name: "far", path: farDisk}} {
		t.Run(layout.name, func(t *testing.T) {
			t.Parallel()
			// A purge finds no work to ask about, and must not destroy what comes after.
			for _, flags := range []string{"--force", "--purge"} {
				p, _ := layout.build(t, testenv.Tmux, `panes.server { auto = true, run = "sh @HOME@/server" }`)
				p.Write("server", slowServer)
				p.iw("start", "K-1")
				dir := strings.TrimSpace(p.iw("path", "K-1"))
				testenv.Eventually(t, "the server to start", func() bool { return read(p.Dir, "up") != "" })
				said := p.iw("rm", "K-1", flags)
				if paths.Exists(dir) {
					t.Fatalf("rm %s left the folder:\n%s", flags, said)
				}
				p.iw("undo", "--no-hooks")
				if got := read(dir, "flushed") + read(dir, "log/last"); got != "flushed\nbye\n" {
					t.Errorf("after rm %s came back %q:\n%s", flags, got, said)
				}
			}
		})
	}
}

func TestAFailedMoveLeavesThePanesProgramInFront(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, backend string) {
		p := newProject(t, backend, "")
		p.iw("start", "K-1")
		w, _ := workspaceNamed(p.Server, "app-K-1")
		send := func(line string) { typeLine(p.Server, w.Panes[0].ID, line) }
		send("cat >typed")
		testenv.Eventually(t, "cat to start", func() bool { return paths.Exists(filepath.Join(p.worktree("K-1"), "typed")) })
		p.Write(filepath.Join(p.dir, ".git/iw/trash"), "in the way of the entry")
		if out, code := p.try("rm", "K-1", "--force"); code != 1 {
			t.Fatalf("rm exited with %d:\n%s", code, out)
		}
		send("still here")
		testenv.Eventually(t, "cat to read on", func() bool { return read(p.worktree("K-1"), "typed") == "still here\n" })
	})
}
