package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/port"
)

// startWithCommit starts an issue, and commits a file of its name.
func (p *project) startWithCommit(key string) port.Workspace {
	p.iw("start", key)
	p.Run(p.worktree(key), "sh", "-ec", "echo text >$0; git add .; git commit -qm $0", key)
	w, _ := workspaceNamed(p.Server, "app-"+key)
	return w
}

// startIgnoringSignals runs, in a pane, a program that ignores a hang-up and SIGTERM.
func (p *project) startIgnoringSignals(pane port.PaneID, name string) proc.ID {
	script := p.Write(name, "trap '' HUP TERM; echo $$ >$0.pid; exec sleep 600")
	typeLine(p.Server, pane, "sh "+script)
	testenv.Eventually(p.t, name, func() bool { return strings.HasSuffix(read(script+".pid"), "\n") })
	pid, _ := strconv.Atoi(strings.TrimSpace(read(script + ".pid")))
	id, _ := proc.Identify(pid)
	p.t.Cleanup(func() { id.Signal(syscall.SIGKILL) })
	return id
}

// startOutside runs a program in dir, outside any workspace, with words on its command line.
func (p *project) startOutside(dir string, words ...string) proc.ID {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		p.t.Fatal(err)
	}
	input, hold, err := os.Pipe()
	if err != nil {
		p.t.Fatal(err)
	}
	defer input.Close()
	process, err := run.Cmd{Name: "sh", Args: append([]string{"-c", "read -r _"}, words...), Dir: dir, Stdin: input}.Start(p.t.Context())
	if err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() {
		_ = hold.Close()
		_ = process.Wait()
	})
	id, _ := proc.Identify(process.PID())
	return id
}

func TestOnlyTheIssuesOwnProcessesEnd(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, backend string) {
		p := newProject(t, backend, "")
		removed := p.startWithCommit("IW-1")
		closed := p.startWithCommit("IW-2")
		const mill = "mill.daemon.MillDaemonMain"
		ending := []proc.ID{
			p.startIgnoringSignals(removed.Panes[0].ID, "one"), p.startIgnoringSignals(closed.Panes[0].ID, "two"),
			p.startOutside(filepath.Join(p.worktree("IW-1"), "out/mill-daemon/sandbox"), mill),
		}
		visitor := p.startOutside(p.worktree("IW-1"))
		otherMill := p.startOutside(filepath.Join(p.dir, "out/mill-daemon/sandbox"), mill)

		out := p.iw("rm", "IW-1")
		want := fmt.Sprintf("left alone: sh (pid %d)\n", visitor.PID)
		if !strings.Contains(out, want) {
			t.Errorf("no %q in:\n%s", want, out)
		}
		p.iw("close", "IW-2")
		for n, id := range ending {
			testenv.Eventually(t, fmt.Sprint("the end of process ", n), func() bool { return !id.Alive() })
		}
		if !visitor.Alive() || !otherMill.Alive() {
			t.Errorf("visitor alive: %v; the main checkout's Mill alive: %v", visitor.Alive(), otherMill.Alive())
		}
	})
}

func TestAPaneSharedWithAnotherSessionLivesOn(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.Tmux, "")
	w := p.startWithCommit("IW-1")
	program := p.startIgnoringSignals(w.Panes[0].ID, "shared")
	mine, _ := p.Open("mine", p.Dir)
	p.CLI("link-window", "-s", string(w.Panes[0].ID), "-t", mine+":9")
	p.iw("close", "IW-1")
	if !program.Alive() {
		t.Error("the program was ended")
	}
}

func TestFinishingLeavesABusyAgentAlone(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, backend string) {
		p := newProject(t, backend, "")
		pane := p.startWithCommit("IW-1").Panes[0].ID
		p.startIgnoringSignals(pane, "agent")
		for _, state := range []port.AgentState{port.Working, port.Blocked} {
			if err := adapterFor(p.Server).(port.Agents).ReportAgent(t.Context(), pane, "standin", state); err != nil {
				t.Fatal(err)
			}
			expect := func(want int, args ...string) {
				t.Helper()
				if out, code := p.try(args...); code != want || !strings.Contains(out, "standin is "+string(state)) {
					t.Errorf("%q: exit %d:\n%s", args, code, out)
				}
			}
			expect(1, "close", "IW-1")
			expect(1, "merge", "IW-1", "--yes")
			p.iw("merge", "IW-1", "--keep")
			expect(0, "prune", "--yes")
		}
		p.iw("close", "IW-1", "--yes")
		if p.countWorkspaces("app-IW-1") != 0 || !paths.Exists(p.worktree("IW-1")) {
			t.Error("close --yes did not close the workspace alone")
		}
	})
}

func TestAKilledMergeLeavesTheBaseWhole(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.Tmux, "")
	p.startWithCommit("IW-1")
	p.Write(filepath.Join(p.dir, ".git/info/attributes"), "IW-1 filter=stall\n")
	hold := p.Write("hold", "")
	p.git("config", "filter.stall.smudge", "touch ~/reached; while test -e ~/hold; do sleep 0.02; done; cat")

	cmd := p.command("merge", "IW-1", "--squash")
	cmd.Session = true
	process, err := cmd.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	testenv.Eventually(t, "the checkout", func() bool { return paths.Exists(filepath.Join(p.Dir, "reached")) })
	_ = syscall.Kill(-process.PID(), syscall.SIGKILL)
	if process.Wait() == nil || os.Remove(hold) != nil {
		t.Fatal("the merge was not killed midway")
	}
	if out := p.iw("merge", "IW-1", "--squash"); !strings.Contains(out, "already") || paths.Exists(p.worktree("IW-1")) {
		t.Errorf("the rerun said:\n%s", out)
	}
	status := p.git("status", "--porcelain")
	log := p.git("log", "--format=%s")
	if status != "" || log != "IW-1\nBegin" {
		t.Errorf("status %q, history %q", status, log)
	}
}
