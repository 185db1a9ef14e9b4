package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/testenv"
)

// newProjectWithSpares ends its refills before the test's folders go.
func newProjectWithSpares(t *testing.T, config string) *project {
	p := newProject(t, testenv.Tmux, config)
	p.commitFiles(20)
	p.Write(filepath.Join(p.dir, ".git/info/exclude"), "made\n")
	t.Cleanup(func() { p.iw("warm", "--clear") })
	return p
}

func (p *project) spares(below string) []string {
	found, _ := filepath.Glob(filepath.Join(p.Root, ".iw-spare-*", below))
	return found
}

func (p *project) checkWhole(key string) {
	p.t.Helper()
	if status := p.Run(p.worktree(key), "git", "status", "--porcelain", "--branch"); status != "## "+key {
		p.t.Errorf("%s is not whole:\n%s", key, status)
	}
}

func TestThirtyStartsShareThreeSpares(t *testing.T) {
	t.Parallel()
	p := newProjectWithSpares(t, `worktree.spares = 3, hooks.warm = "echo $IW_WORKTREE >made"`)
	p.iw("warm")
	var starts sync.WaitGroup
	for n := range 30 {
		starts.Go(func() {
			if output, code := p.try("start", fmt.Sprint("IW-", n), "--no-focus"); code != 0 || strings.Contains(output, "spare") {
				t.Errorf("IW-%d exited with %d:\n%s", n, code, output)
			}
		})
	}
	starts.Wait()
	taken := map[string]bool{}
	for n := range 30 {
		key := fmt.Sprint("IW-", n)
		p.checkWhole(key)
		if origin := read(p.worktree(key), "made"); taken[origin] {
			t.Errorf("%s was given twice", origin)
		} else if origin != "" {
			taken[origin] = true
		}
	}
	if len(taken) < 3 {
		t.Errorf("only %d spares were taken", len(taken))
	}
	p.iw("warm")
	if lists := p.iw("list") + p.iw("doctor") + p.git("worktree", "list"); len(p.spares("")) != 3 || strings.Contains(lists, "iw-spare") {
		t.Errorf("the spares are %q, and the lists\n%s", p.spares(""), lists)
	}
}

func TestARefillRunsAtLowPriorityAndGivesWay(t *testing.T) {
	t.Parallel()
	p := newProjectWithSpares(t, `worktree.spares = 1, hooks.warm = "cat /proc/self/autogroup >group; ps -o nice= -p $$ >made; sleep 600"`)
	p.iw("start", "IW-1")
	testenv.Eventually(t, "hooks.warm", func() bool { return len(p.spares("made")) == 1 && read(p.spares("made")[0]) != "" })
	if niceness, _ := strconv.Atoi(strings.TrimSpace(read(p.spares("made")[0]))); niceness < 10 {
		t.Errorf("its niceness is %d", niceness)
	}
	if group := read(p.spares("group")[0]); group != "" && !strings.HasSuffix(group, "nice 10\n") {
		t.Errorf("its session is %s", group)
	}
	p.iw("start", "IW-2")
	if paths.Exists(filepath.Join(p.worktree("IW-2"), "made")) {
		t.Error("a start took the unfinished spare")
	}
	p.iw("warm", "--clear")
	if len(p.spares("")) > 0 {
		t.Errorf("%q is left", p.spares(""))
	}
}

// killWithin runs iw, and kills it at a random point of span.
func (p *project) killWithin(span time.Duration, random *rand.Rand, args ...string) {
	cmd := p.command(args...)
	cmd.Session = true
	process, err := cmd.Start(p.t.Context())
	if err != nil {
		p.t.Fatal(err)
	}
	time.Sleep(time.Duration(random.Float64() * float64(span))) // the point of the kill, not a wait
	kill(process, random.IntN(2) == 0)
	_ = process.Wait()
}

func TestSparesSurviveKills(t *testing.T) {
	t.Parallel()
	p := newProjectWithSpares(t, `worktree.spares = 1, hooks.warm = "echo begun >made; git status; echo whole >made"`)
	timed := func(args ...string) time.Duration {
		began := time.Now()
		p.iw(args...)
		return time.Since(began)
	}
	warming := timed("warm")
	starting := timed("start", "IW-0")
	random := rand.New(rand.NewPCG(17, 2))
	for round := 1; round <= testenv.Rounds(40); round++ {
		key := fmt.Sprint("IW-", round)
		if round%2 == 0 {
			p.iw("warm", "--clear")
			p.killWithin(warming, random, "warm")
		} else {
			p.iw("warm")
			p.killWithin(starting, random, "start", key)
		}
		if output, code := p.try("start", key); code != 0 && !strings.Contains(output, "iw open "+key) {
			t.Fatalf("%s: exit %d: %s", key, code, output)
		}
		p.checkWhole(key)
		if made := read(p.worktree(key), "made"); paths.Exists(filepath.Join(p.worktree(key), "made")) && made != "whole\n" {
			t.Errorf("%s has a half-made spare: %q", key, made)
		}
	}
	p.git("fsck", "--strict")
	testenv.Eventually(t, "the remains to go", func() bool {
		p.iw("warm", "--clear")
		return len(p.spares("")) == 0
	})
}
