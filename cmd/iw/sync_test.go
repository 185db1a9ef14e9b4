package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/port"
)

// killingGit stands in front of git. At the KILL_AT-th call that matches KILL_ON it kills
// iw: before git would run, as it starts, or when it has ended.
const killingGit = `#!/bin/sh
if echo "$*" | grep -Eq "$KILL_ON" && echo >>"$HOME/calls" && test "$(wc -l <"$HOME/calls")" -eq "$KILL_AT"; then
	case $KILL_WHEN in
	before) kill -9 $PPID; exit 1 ;;
	during) kill -9 $PPID ;;
	after) "$REAL_GIT" "$@"; kill -9 $PPID; exit 1 ;;
	esac
fi
exec "$REAL_GIT" "$@"
`

// killAtRandom runs iw until a seeded call of git, as a rule one that writes. It reports whether iw got that far.
func (p *project) killAtRandom(random *rand.Rand, args ...string) bool {
	git, _ := run.LookPath("git")
	script := p.Write("killing/git", killingGit)
	_ = os.Chmod(script, 0o700)
	p.Write("calls", "")
	pattern := "read-tree|update-ref|update-index|fast-import"
	calls := 10
	if random.IntN(4) == 0 {
		pattern = "."
		calls = 60
	}
	cmd := p.command(args...)
	cmd.Env = run.With(cmd.Env, "PATH="+filepath.Dir(script)+":"+p.Getenv("PATH"), "REAL_GIT="+git, "KILL_ON="+pattern,
		fmt.Sprint("KILL_AT=", 1+random.IntN(calls)), "KILL_WHEN="+[]string{"before", "during", "after"}[random.IntN(3)])
	err := cmd.Run(p.t.Context())
	killed := run.ExitCode(err) == 128+int(syscall.SIGKILL)
	if err != nil && !killed {
		p.t.Fatal(args, err)
	}
	return killed
}

func TestSyncAndItsUndoSurviveKills(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.Tmux, "")
	sh := func(dir, script string) string {
		return p.Run(dir, "sh", "-ec", `put() { awk -v n=$1 -v t=$2 'NR==n{$0=t}1' f >new; mv new f; };`+script)
	}
	sh(p.dir, "seq 60 >f; git add f; git commit -qm f")
	p.iw("start", "IW-1")
	sh(p.worktree("IW-1"), "echo own >own; git add own; git commit -qm one; put 30 staged; git add f; put 40 edited; echo new >notes")
	p.iw("start", "IW-2", "--base", "IW-1")
	sh(p.worktree("IW-2"), "put 10 two; git commit -qam two; echo edited >own")
	sh(p.dir, "put 1 base; echo base >added; git add .; git commit -qm base")

	state := func(commitFormat string) string {
		return sh(p.dir, "for k in IW-1 IW-2; do cd ../app-$k; git log --format='"+commitFormat+"'; git ls-files -s; git status --porcelain; cksum *; done")
	}
	const exactly, butForIDs = "%H", "%T %s"
	before := state(exactly)
	p.iw("sync", "--all")
	synced := state(butForIDs)
	p.iw("sync", "--undo")

	random := rand.New(rand.NewPCG(15, 2))
	points := 4 // each takes a second
	if testenv.Full() {
		points = 100
	}
	kills := 0
	for round := 0; kills < points; round++ {
		if p.killAtRandom(random, "sync", "--all") {
			kills++
		}
		said := p.iw("sync", "--all")
		if got := state(butForIDs); got != synced {
			t.Fatalf("round %d: the rerun said\n%s\nand left\n%s\nnot\n%s", round, said, got, synced)
		}
		if p.killAtRandom(random, "sync", "--undo") {
			kills++
			said = p.iw("sync", "--undo")
		}
		if got := state(exactly); got != before {
			t.Fatalf("round %d: the undo said\n%s\nand left\n%s\nnot\n%s", round, said, got, before)
		}
	}
}

func TestSyncLeavesABusyAgentAlone(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, backend string) {
		p := newProject(t, backend, "")
		pane := p.startWithCommit("IW-1").Panes[0].ID
		p.startIgnoringSignals(pane, "agent")
		if err := adapterFor(p.Server).(port.Agents).ReportAgent(t.Context(), pane, "standin", port.Working); err != nil {
			t.Fatal(err)
		}
		p.git("commit", "-q", "--allow-empty", "-m", "base")
		tip := p.git("rev-parse", "IW-1")
		if out := p.iw("sync", "--all"); !strings.Contains(out, "busy: standin is working") || p.git("rev-parse", "IW-1") != tip {
			t.Errorf("sync said:\n%s", out)
		}
		if out := p.iw("-C", p.worktree("IW-1"), "sync"); p.git("rev-parse", "IW-1") == tip {
			t.Errorf("from inside, sync said:\n%s", out)
		}
	})
}
