package main

import (
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/testenv"
)

// The session is rebuilt as tmux-resurrect does it: names, order and folders, but no options.
func TestRestoredPanesGetTheirCommandsAgain(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.Tmux, `panes {
  a { run = "tmux display -pt $TMUX_PANE '#W #P' >~/a; sleep 600", auto = true }
  b { run = "tmux display -pt $TMUX_PANE '#W #P' >~/b; sleep 600", auto = true, split = down }
  c { run = "tmux display -pt $TMUX_PANE '#W #P' >~/c; sleep 600", auto = true, split = tab }
}`)
	p.Write(".tmux.conf", "set -g automatic-rename-format first\nset-hook -g session-created 'rename-window first'\n")
	inPlace := func() {
		t.Helper()
		for name, place := range map[string]string{"a": "first 2\n", "b": "first 1\n", "c": "c 0\n"} {
			p.awaitFile(name, place)
			p.Write(name, "")
		}
	}
	p.iw("start", "IW-1", "--no-focus")
	p.awaitFile("c", "c 0\n")
	p.Restart()
	p.Write("c", "")
	for _, step := range []string{"new-session -d -s app-IW-1", "split-window", "split-window", "new-window -n mine", "new-window -n c"} {
		p.CLI(append(strings.Fields(step), "-c", p.worktree("IW-1"))...)
	}
	p.iw("open", "--all")
	inPlace()
	p.iw("open", "--all")
	if w, _ := workspaceNamed(p.Server, "app-IW-1"); len(w.Panes) != 5 || w.Bound == "" {
		t.Errorf("got %+v", w)
	}
}

func TestDoctorAndStartNameExitUnattached(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.Tmux, "")
	p.Write(".tmux.conf", "set -s exit-unattached on\n")
	if out := p.iw("doctor"); !strings.Contains(out, "exit-unattached") {
		t.Errorf("doctor says: %s", out)
	}
	if out, code := p.try("start", "IW-1"); code != 1 || !strings.Contains(out, "exit-unattached") || strings.Contains(out, "is ready") {
		t.Errorf("exit %d: %s", code, out)
	}
}
