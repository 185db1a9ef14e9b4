package main

import (
	"context"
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
)

// killer kills runs of one command at seeded moments.
type killer struct {
	*project
	args   []string
	random *rand.Rand
	// kills counts the runs that died and left a journal, and stages counts them
	// by what the entry held by then.
	kills  int
	stages map[string]int
}

func (k *killer) journaled() bool {
	found, _ := filepath.Glob(filepath.Join(k.dir, ".git/iw/trash/*/journal.json"))
	return len(found) > 0
}

// landmarks are what rm and undo of IW-1 change, each at a step of its own.
func (k *killer) landmarks() []func() bool {
	common := filepath.Join(k.dir, ".git")
	matches := func(pattern string) bool {
		found, _ := filepath.Glob(filepath.Join(common, pattern))
		return len(found) > 0
	}
	return []func() bool{
		k.journaled,
		func() bool { return matches("iw/trash/*/objects") },
		func() bool { return matches("iw/trash/*/files") },
		func() bool { return matches("iw/trash/*/admin") },
		func() bool { return matches("worktrees/app-IW-1/locked") },
		func() bool { return strings.Contains(read(common, "config"), `"IW-1"`) },
		func() bool { return strings.Contains(read(k.Getenv("XDG_STATE_HOME"), "iw/ports.json"), "app-IW-1") },
	}
}

// runAndKill runs the command, and reports whether it was killed. The moment is a
// seeded delay after one of the landmarks, so that the kills spread over the
// whole operation however busy the machine is. Every other kill takes the whole
// process group.
func (k *killer) runAndKill() bool {
	landmarks := k.landmarks()
	landmark := landmarks[k.random.IntN(len(landmarks))]
	delay := time.Duration(k.random.IntN(4)*k.random.IntN(1000)) * time.Microsecond
	before := landmark()
	var output strings.Builder
	cmd := k.command(k.args...)
	cmd.Session = true
	cmd.Stdout = &output
	cmd.Stderr = &output
	process, err := cmd.Start(context.Background())
	if err != nil {
		k.t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- process.Wait() }()
	for len(ended) == 0 && landmark() == before {
		time.Sleep(50 * time.Microsecond)
	}
	time.Sleep(delay)
	if len(ended) == 0 {
		kill(process, k.kills%2 == 1)
	}
	code := run.ExitCode(<-ended)
	switch code {
	case 0:
		return false
	case 128 + int(syscall.SIGKILL):
		return true
	default:
		k.t.Fatalf("iw %q exited with %d:\n%s", k.args, code, &output)
		return false
	}
}

// finish runs the command to its end, through a kill if fewer than wanted have
// landed. A run that was killed on its way out leaves the rerun nothing to do.
func (k *killer) finish(wanted int, done string) {
	if k.kills >= wanted {
		k.iw(k.args...)
		return
	}
	if !k.runAndKill() {
		return
	}
	unfinished, _ := filepath.Glob(filepath.Join(k.dir, ".git/iw/trash/*/entry.json"))
	if !k.journaled() {
		unfinished = nil
	} else {
		k.kills++
		k.stages[trashtest.Sh(k.t, k.dir, "cd .git/iw/trash/*/; echo $(ls) $(git for-each-ref --format=branch refs/heads/IW-1)")]++
	}
	k.git("worktree", "prune")
	if out, code := k.try(k.args...); code != 0 && (len(unfinished) > 0 || !strings.Contains(out, done)) {
		k.t.Fatalf("the rerun of iw %q exited with %d:\n%s", k.args, code, out)
	}
	if k.journaled() {
		k.t.Fatalf("the rerun of iw %q left a journal", k.args)
	}
	trashtest.Sh(k.t, k.dir, "git gc -q --prune=now; git fsck")
}

func TestKilledRemovalsAndUndos(t *testing.T) {
	t.Parallel()
	backends := testenv.Backends(t)
	// The second backend is the slower to answer, so it gets the fewest kills.
	for seed, c := range []struct {
		state string
		kills int
	}{{"rebase", 25}, {"staged", 15}, {"merge", 30}} {
		name := c.state
		each := testenv.Rounds(c.kills)
		backend := backends[seed%len(backends)]
		t.Run(name+"-"+backend, func(t *testing.T) {
			t.Parallel()
			p := projectForStates(t, backend, "ports = [web]")
			p.iw("start", "IW-1", "IW-2")
			dir := p.worktree("IW-1")
			states := trashtest.States()
			trashtest.Sh(t, dir, "git branch -q -u IW-2; echo rows >dev.db; echo new >new.txt\n"+
				states[slices.IndexFunc(states, func(s trashtest.State) bool { return s.Name == name })].Script)
			if name == "rebase" { // git gc does not keep the autostash of a worktree that is in place
				trashtest.Sh(t, dir, "git tag autostash $(cat $(git rev-parse --git-path rebase-merge/autostash))")
			}
			p.git("gc", "-q") // which rewrites the reflog once
			look := func() []string {
				return append(trashtest.Snapshot(t, dir), p.git("rev-parse", "IW-1", "IW-1@{upstream}"), p.iw("env", "IW-1"))
			}
			before := look()
			random := rand.New(rand.NewPCG(4, uint64(seed)))
			rm := killer{project: p, random: random, stages: map[string]int{}, args: []string{"rm", "IW-1", "--force", "--delete-branch"}}
			undo := killer{project: p, random: random, stages: map[string]int{}, args: []string{"undo", "IW-1"}}
			for round := 0; (rm.kills < each || undo.kills < each) && !t.Failed(); round++ {
				if round > 20*c.kills {
					t.Fatal("too few kills land inside the operations")
				}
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
			t.Logf("rm was killed at %v\nundo was killed at %v", rm.stages, undo.stages)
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
