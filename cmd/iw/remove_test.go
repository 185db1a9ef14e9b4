package main

import (
	"fmt"
	"strings"
	"testing"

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
