package teardown

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/port"
)

// startIdle starts a program with name among its arguments, in a session of its
// own that has no terminal. It ends with the test at the latest.
func startIdle(t *testing.T, dir, name string) proc.ID {
	t.Helper()
	pipe := func() (r, w *os.File) {
		r, w, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			r.Close()
			w.Close()
		})
		return r, w
	}
	stdin, _ := pipe()
	output, stdout := pipe()
	cmd := run.Cmd{Name: "/bin/sh", Args: []string{"-c", "echo; read line", name}, Dir: dir, Stdin: stdin, Stdout: stdout, Session: true}
	p, err := cmd.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	id, _ := proc.Identify(p.PID())
	t.Cleanup(func() {
		id.Signal(syscall.SIGKILL)
		_ = p.Wait()
	})
	if _, err := bufio.NewReader(output).ReadByte(); err != nil {
		t.Fatal(err)
	}
	return id
}

func TestEndStopsOnlyItsSessionsAndSparesBloop(t *testing.T) {
	dir := t.TempDir()
	server := startIdle(t, dir, "server")
	bloop := startIdle(t, dir, "bloop.BloopServer")
	unrelated := startIdle(t, dir, "server")
	Sessions{server.PID, bloop.PID}.End()
	if server.Alive() || !bloop.Alive() || !unrelated.Alive() {
		t.Errorf("alive: server %v, bloop %v, unrelated %v", server.Alive(), bloop.Alive(), unrelated.Alive())
	}
}

func TestPaneWithoutATerminalHasNoSession(t *testing.T) {
	daemon := startIdle(t, t.TempDir(), "daemon")
	if got := SessionsOf([]port.Pane{{PID: 0}, {PID: 1}, {PID: daemon.PID}}); len(got) != 0 {
		t.Errorf("got %v", got)
	}
}

func TestLingeringLeavesOutWhatEndsWithTheSessions(t *testing.T) {
	dir := paths.Real(t.TempDir())
	inPane := startIdle(t, dir, "in a pane")
	editor := startIdle(t, dir, "editor")
	startIdle(t, t.TempDir(), "elsewhere")
	if got := (Sessions{inPane.PID}).Lingering(dir); len(got) != 1 || got[0].ID != editor {
		t.Errorf("got %v, want only %v", got, editor)
	}
}

func TestOnlyTheWorktreesMillDaemonIsStopped(t *testing.T) {
	const daemon = "mill.daemon.MillDaemonMain"
	f := newFixture(t, millDaemonDir+"/x")
	f.write(filepath.Join(f.other, millDaemonDir, "x"), "")
	own := startIdle(t, filepath.Join(f.dir, millDaemonDir), daemon)
	pager := startIdle(t, filepath.Join(f.dir, millDaemonDir), "pager")
	theirs := startIdle(t, filepath.Join(f.other, millDaemonDir), daemon)
	f.stop("", StoppingMill{})
	if own.Alive() || !pager.Alive() || !theirs.Alive() {
		t.Errorf("alive: own %v, pager %v, theirs %v", own.Alive(), pager.Alive(), theirs.Alive())
	}
}

func TestNeitherInitNorTheCallersCanBeSignalled(t *testing.T) {
	spared := append(proc.Ancestors(), 0, 1, os.Getpid())
	for _, p := range others(func(int) bool { return true }) {
		if slices.Contains(spared, p.PID) {
			t.Errorf("%d is listed", p.PID)
		}
	}
}

func TestEndWaitsForALeaderThatKeepsItsTerminal(t *testing.T) {
	home := testenv.NewHome(t)
	// Like a shell with a slow exit, the leader outlasts hangUpGrace.
	home.NewTerminal().Start(home.Dir, "sh", "-c", `trap '' HUP; sleep 60 & echo $$ $! >pids; sleep 0.6`)
	var leader, job int
	testenv.Eventually(t, "the job to start", func() bool {
		pids, _ := os.ReadFile(filepath.Join(home.Dir, "pids"))
		_, err := fmt.Sscanln(string(pids), &leader, &job)
		return err == nil
	})
	id, _ := proc.Identify(job)
	defer id.Signal(syscall.SIGKILL)
	Sessions{leader}.end(true)
	if id.Alive() {
		t.Error("the job was spared")
	}
}
