package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/internal/trash/trashtest"
	"github.com/iterative-works/iw/port"
)

// projectForStates is a project that trashtest's states can be made in.
func projectForStates(t *testing.T, backend, config string) *project {
	t.Helper()
	p := newProject(t, backend, config)
	trashtest.Sh(t, p.dir, trashtest.Project)
	return p
}

func TestTwelveStatesComeBack(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, backend string) {
		p := projectForStates(t, backend, "")
		var keys []string
		var before [][]string
		for n, state := range trashtest.States() {
			key := fmt.Sprint("IW-", n+1)
			p.iw("start", key)
			trashtest.Sh(t, p.worktree(key), state.Script)
			keys, before = append(keys, key), append(before, trashtest.Snapshot(t, p.worktree(key)))
			if state.Kind == "ignored" {
				continue
			}
			if out, code := p.try("rm", key); code != 1 || !strings.Contains(out, state.Names) {
				t.Errorf("%s: exit %d, and no question that names %s:\n%s", state.Name, code, state.Names, out)
			}
		}
		p.iw(append([]string{"rm", "--force"}, keys...)...)
		p.git(append([]string{"branch", "-D"}, keys...)...)
		trashtest.Sh(t, p.dir, trashtest.Collect+"; git fsck; test ! -e .git/worktrees")
		for n, key := range keys {
			p.iw("undo", key)
			trashtest.Same(t, before[n], trashtest.Snapshot(t, p.worktree(key)))
		}
		trashtest.Sh(t, p.dir, trashtest.Collect+"; git fsck")
	})
}

func TestBusyAgentIsWorkAtRisk(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, backend string) {
		p := newProject(t, backend, "")
		p.iw("start", "IW-1")
		w, _ := workspaceNamed(p.Server, "app-IW-1")
		for _, c := range []struct {
			state port.AgentState
			code  int
		}{{port.Working, 1}, {port.Blocked, 1}, {port.Idle, 0}} {
			if err := adapterFor(p.Server).(port.Agents).ReportAgent(t.Context(), w.Panes[0].ID, "standin", c.state); err != nil {
				t.Fatal(err)
			}
			if out, code := p.try("rm", "IW-1"); code != c.code || strings.Contains(out, "standin is "+string(c.state)) != (code == 1) {
				t.Errorf("%s: exit %d:\n%s", c.state, code, out)
			}
		}
	})
}

// assassin kills runs of one command at seeded moments.
type assassin struct {
	*project
	args   []string
	random *rand.Rand
	// span is how long the last whole run took from its first change to its end.
	span time.Duration
	// kills counts the runs that died, and midway those that left a journal.
	kills, midway int
}

func (a *assassin) journaled() bool {
	found, _ := filepath.Glob(filepath.Join(a.dir, ".git/iw/trash/*/journal.json"))
	return len(found) > 0
}

// strike runs the command, and reports whether it was killed. The clock starts
// when the journal appears, since nothing has changed before. Every other kill
// takes the whole process group.
func (a *assassin) strike() bool {
	var output strings.Builder
	cmd := a.command(a.args...)
	cmd.Session, cmd.Stdout, cmd.Stderr = true, &output, &output
	process, err := cmd.Start(context.Background())
	if err != nil {
		a.t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- process.Wait() }()
	const glance = 50 * time.Microsecond
	for len(ended) == 0 && !a.journaled() {
		time.Sleep(glance)
	}
	// Squaring favours the start, where the steps come thickest.
	began, share := time.Now(), a.random.Float64()
	for len(ended) == 0 && (a.span == 0 || time.Since(began).Seconds() < share*share*a.span.Seconds()) {
		time.Sleep(glance)
	}
	if len(ended) == 0 {
		_ = syscall.Kill(process.PID()*(1-2*(a.kills%2)), syscall.SIGKILL) // it may just have ended
	}
	switch code := run.ExitCode(<-ended); code {
	case 0:
		a.span = time.Since(began)
		return false
	case 128 + int(syscall.SIGKILL):
		a.kills++
		return true
	default:
		a.t.Fatalf("iw %q exited with %d:\n%s", a.args, code, &output)
		return false
	}
}

// finish runs the command to its end, through a kill if fewer than wanted have
// landed. A run that was killed on its way out leaves the rerun nothing to do.
func (a *assassin) finish(wanted int, done string) {
	if a.kills >= wanted {
		a.iw(a.args...)
		return
	}
	if !a.strike() {
		return
	}
	midway := a.journaled()
	if midway {
		a.midway++
	}
	a.git("worktree", "prune")
	if out, code := a.try(a.args...); code != 0 && !strings.Contains(out, done) {
		a.t.Fatalf("the rerun of iw %q exited with %d:\n%s", a.args, code, out)
	}
	trashtest.Sh(a.t, a.dir, "git gc -q --prune=now; git fsck")
}

func TestKilledRemovalsAndUndos(t *testing.T) {
	t.Parallel()
	backends := testenv.Backends(t)
	for seed, name := range []string{"staged", "rebase"} {
		backend := backends[seed%len(backends)]
		t.Run(name+"-"+backend, func(t *testing.T) {
			t.Parallel()
			const each = 35 // of two commands in two states
			p := projectForStates(t, backend, "ports = [web]")
			p.iw("start", "IW-1", "IW-2")
			dir, states := p.worktree("IW-1"), trashtest.States()
			trashtest.Sh(t, dir, "git branch -q -u IW-2; echo rows >dev.db; echo new >new.txt\n"+
				states[slices.IndexFunc(states, func(s trashtest.State) bool { return s.Name == name })].Script)
			p.git("gc", "-q") // which rewrites the reflog once
			look := func() []string {
				return append(trashtest.Snapshot(t, dir), p.git("rev-parse", "IW-1", "IW-1@{upstream}"), p.iw("env", "IW-1"))
			}
			before, random := look(), rand.New(rand.NewPCG(4, uint64(seed)))
			rm := assassin{project: p, random: random, args: []string{"rm", "IW-1", "--force", "--delete-branch"}}
			undo := assassin{project: p, random: random, args: []string{"undo", "IW-1"}}
			for round := 0; (rm.kills < each || undo.kills < each) && !t.Failed(); round++ {
				rm.finish(each, "in the trash already")
				if _, open := workspaceNamed(p.Server, "app-IW-1"); open || paths.Exists(dir) || p.git("branch", "--list", "IW-1") != "" ||
					strings.Contains(read(p.Getenv("XDG_STATE_HOME"), "iw/ports.json"), "app-IW-1") {
					t.Fatalf("round %d: the removal is not finished", round)
				}
				undo.finish(each, "is not in the trash")
				if _, open := workspaceNamed(p.Server, "app-IW-1"); !open {
					t.Fatalf("round %d: the workspace is not open", round)
				}
				trashtest.Same(t, before, look())
			}
			if out := p.iw("trash") + p.git("for-each-ref", "refs/iw"); out != "The trash is empty\n" {
				t.Errorf("left behind:\n%s", out)
			}
			t.Logf("%d and %d of %d kills each came midway", rm.midway, undo.midway, each)
			if rm.midway < each/2 || undo.midway < each/2 {
				t.Error("too few kills landed inside the operations")
			}
		})
	}
}

// A hook of git's stops rm at a known place: the worktree has gone, and the
// workspace has not.
func TestKilledRemovalIsFinishedByOtherCommands(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, backend string) {
		p := newProject(t, backend, "")
		killedRemoval := func() {
			p.iw("start", "IW-1")
			p.Write(filepath.Join(p.dir, ".git/hooks/reference-transaction"), "#!/bin/sh\nrm \"$0\"; kill -9 $(cat "+p.Root+"/pid)\n")
			cmd := run.Cmd{Name: "sh", Args: []string{"-c", "echo $$ >" + p.Root + "/pid; exec " + iwPath() + " rm IW-1 --delete-branch"}, Dir: p.dir, Env: p.Env}
			if code := run.ExitCode(cmd.Run(t.Context())); code != 128+int(syscall.SIGKILL) {
				t.Fatal("rm exited with", code)
			}
			testenv.Eventually(t, "doctor to report it", func() bool { return strings.Contains(p.iw("doctor"), "interrupted while removing IW-1") })
		}
		killedRemoval()
		p.iw("doctor", "--fix")
		if _, open := workspaceNamed(p.Server, "app-IW-1"); open || strings.Contains(p.iw("doctor"), "interrupted") {
			t.Error("doctor --fix did not finish the removal")
		}
		killedRemoval()
		if out := p.iw("start", "IW-1"); !strings.Contains(out, "Finishing the interrupted removal") {
			t.Error(out)
		}
	})
}
