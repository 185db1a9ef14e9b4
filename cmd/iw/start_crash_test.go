package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
)

func (p *project) commitFiles(count int) {
	for n := range count {
		p.Write(filepath.Join(p.dir, fmt.Sprintf("src/%d/%d.txt", n%8, n)), strings.Repeat("text\n", n+1))
	}
	p.git("add", "src")
	p.git("commit", "-qm", "files")
}

func (p *project) countWorkspaces(prefix string) (count int) {
	all, err := adapterFor(p.Server).List(p.t.Context())
	if err != nil {
		p.t.Fatal(err)
	}
	for _, w := range all {
		if strings.HasPrefix(w.Name, prefix) {
			count++
		}
	}
	return count
}

// kill ends a process, or its whole group. It may just have ended by itself.
func kill(process *run.Process, wholeGroup bool) {
	pid := process.PID()
	if wholeGroup {
		pid = -pid
	}
	_ = syscall.Kill(pid, syscall.SIGKILL)
}

// Half of the kills hit iw alone, so that its git runs on, and half hit its whole process group.
func TestStartSurvivesKills(t *testing.T) {
	t.Parallel()
	points := testenv.Rounds(60)
	p := newProject(t, testenv.Tmux, "worktree.copy = [.env]\nports = [web]")
	p.commitFiles(100)
	p.Write(filepath.Join(p.dir, ".env"), "SECRET=1\n")
	p.Write(filepath.Join(p.dir, ".git/info/exclude"), ".env\n")
	began := time.Now()
	p.iw("start", "KILL-0")
	span := time.Since(began)
	random := rand.New(rand.NewPCG(4, 60))

	attempts := 0
	for killed := 0; killed < points; {
		attempts++
		key := fmt.Sprintf("KILL-%d", attempts)
		cmd := p.command("start", key)
		cmd.Session = true
		process, err := cmd.Start(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Duration(random.Float64() * float64(span))) // the point of the kill, not a wait
		kill(process, killed%2 == 1)
		if process.Wait() == nil {
			span = span * 4 / 5
		} else {
			span = span * 21 / 20
			killed++
		}
		if output, code := p.try("start", key); code != 0 && !strings.Contains(output, "iw open "+key) {
			t.Fatalf("rerun of %s: exit %d: %s", key, code, output)
		}
		if status := p.Run(p.worktree(key), "git", "status", "--porcelain", "--branch", "--ignored"); status != "## "+key+"\n!! .env" {
			t.Fatalf("%s is not whole:\n%s", key, status)
		}
	}
	if got := p.countWorkspaces("app-KILL-"); got != attempts+1 {
		t.Errorf("%d workspaces, want %d", got, attempts+1)
	}
	p.git("fsck", "--strict")
	p.git("gc", "--quiet", "--prune=now")
	if output := p.iw("doctor"); !strings.Contains(output, "✓ Leftovers") {
		t.Error(output)
	}
}

// stallCheckout makes checkouts stop at one file until the returned function is called.
func (p *project) stallCheckout() (reached func() bool, resume func()) {
	p.Write(filepath.Join(p.dir, ".gitattributes"), "stall filter=stall\n")
	p.Write(filepath.Join(p.dir, "stall"), "text\n")
	p.git("add", ".")
	p.git("commit", "-qm", "stall")
	hold := p.Write("hold", "")
	mark := filepath.Join(p.Dir, "reached")
	p.git("config", "filter.stall.smudge", fmt.Sprintf("touch %s; while test -e %s; do sleep 0.02; done; cat", mark, hold))
	return func() bool { return paths.Exists(mark) }, func() { _ = os.Remove(hold) }
}

func (p *project) signalDuringCheckout(key string, signal syscall.Signal) {
	reached, resume := p.stallCheckout()
	defer resume()
	cmd := p.command("start", key)
	cmd.Session = true
	process, err := cmd.Start(p.t.Context())
	if err != nil {
		p.t.Fatal(err)
	}
	testenv.Eventually(p.t, "the checkout", reached)
	_ = syscall.Kill(-process.PID(), signal)
	if process.Wait() == nil {
		p.t.Fatal("start succeeded")
	}
}

func (p *project) checkNothingLeftOf(key string) {
	p.t.Helper()
	if paths.Exists(p.worktree(key)) || p.git("branch", "--list", key) != "" || strings.Contains(p.git("worktree", "list"), key) || p.countWorkspaces("app-"+key) > 0 {
		p.t.Errorf("something is left of %s", key)
	}
}

func TestCtrlCTakesBackAStart(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.Tmux, "")
	p.signalDuringCheckout("IW-1", syscall.SIGINT)
	p.checkNothingLeftOf("IW-1")
}

func TestDoctorRepairsAKilledStartAndKeepsTheUsersFile(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.Tmux, "")
	p.signalDuringCheckout("IW-1", syscall.SIGKILL)
	p.Write(filepath.Join(p.worktree("IW-1"), "notes"), "mine")
	testenv.Eventually(t, "doctor to see it", func() bool { return strings.Contains(p.iw("doctor"), "start of IW-1 was interrupted") })
	p.iw("doctor", "--fix")
	p.checkNothingLeftOf("IW-1")
	if kept, _ := filepath.Glob(p.worktree("IW-1") + ".kept-*/notes"); len(kept) != 1 || read(kept[0]) != "mine" {
		t.Errorf("the user's file is at %q", kept)
	}
}

func TestParallelStarts(t *testing.T) {
	t.Parallel()
	starts := max(10, testenv.Rounds(30))
	eachBackend(t, func(t *testing.T, backend string) {
		p := newProject(t, backend, "worktree.base = origin/main\nports = [web]")
		p.git("clone", "-q", "--bare", ".", "../remote.git")
		p.git("remote", "add", "origin", "../remote.git")
		p.Write(filepath.Join(p.dir, ".git/hooks/post-checkout"), `echo "$PWD" >>~/checkouts`)
		p.iw("open", "main") // so that herdr nests
		race := func(key func(n int) string) (succeeded int) {
			var wg sync.WaitGroup
			outputs := make([]string, starts)
			codes := make([]int, starts)
			for n := range starts {
				wg.Go(func() { outputs[n], codes[n] = p.try("start", key(n)) })
			}
			wg.Wait()
			for n, code := range codes {
				if code == 0 {
					succeeded++
				} else if !strings.Contains(outputs[n], "iw open ONE-1") {
					t.Errorf("exit %d: %s", code, outputs[n])
				}
			}
			return succeeded
		}
		if got := race(func(n int) string { return fmt.Sprintf("MANY-%d", n) }); got != starts || p.countWorkspaces("app-MANY-") != starts {
			t.Errorf("%d starts and %d workspaces, want %d", got, p.countWorkspaces("app-MANY-"), starts)
		}
		if got := race(func(int) string { return "ONE-1" }); got != 1 || p.countWorkspaces("app-ONE-") != 1 {
			t.Errorf("%d starts and %d workspaces for one key", got, p.countWorkspaces("app-ONE-"))
		}
		worktrees := strings.Count(p.git("worktree", "list"), "app-")
		hooks := strings.Count(read(p.Dir, "checkouts"), "\n")
		if worktrees != starts+1 || hooks != starts+1 {
			t.Errorf("%d worktrees and %d runs of post-checkout, want %d", worktrees, hooks, starts+1)
		}
	})
}
