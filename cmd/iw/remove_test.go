package main

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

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
			keys = append(keys, key)
			before = append(before, trashtest.Snapshot(t, p.worktree(key)))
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
		trashtest.Sh(t, p.dir, "git fsck; git cat-file -e $(cat .git/worktrees/*/rebase-merge/autostash)")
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

func TestCrowdsOfRemovalsAndUndos(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, backend string) {
		p := newProject(t, backend, "")
		keys := []string{"IW-1", "IW-2", "IW-3", "IW-4"}
		p.iw(append([]string{"start"}, keys...)...)
		trashtest.Sh(t, p.dir, "for n in 1 2 3 4; do git branch -qu $(git branch --show-current) IW-$n; done")
		before := strings.Split(p.git("config", "--local", "--list"), "\n")
		// Each key is asked for twice, and exactly one of the two does it.
		for _, command := range [][]string{{"rm", "--delete-branch"}, {"undo"}} {
			outputs := make([]string, 2*len(keys))
			codes := make([]int, 2*len(keys))
			var wg sync.WaitGroup
			for n := range codes {
				wg.Go(func() { outputs[n], codes[n] = p.try(append([]string{command[0], keys[n/2]}, command[1:]...)...) })
			}
			wg.Wait()
			for n, key := range keys {
				_, open := workspaceNamed(p.Server, "app-"+key)
				back := command[0] == "undo"
				branch := p.git("branch", "--list", key) != ""
				if codes[2*n]+codes[2*n+1] != 1 || open != back || branch != back {
					t.Fatalf("%s %s: workspace %v, branch %v\n%s%s", command[0], key, open, branch, outputs[2*n], outputs[2*n+1])
				}
			}
		}
		trashtest.Same(t, before, strings.Split(p.git("config", "--local", "--list"), "\n"))
	})
}

func TestRemovalOutlivesItsReader(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.Tmux, "")
	p.iw("start", "IW-1")
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	reader.Close()
	for _, command := range []string{"rm", "undo"} {
		cmd := p.command(command, "IW-1")
		cmd.Stdout = writer
		if err := cmd.Run(t.Context()); err != nil {
			t.Fatal(command, err)
		}
	}
}
