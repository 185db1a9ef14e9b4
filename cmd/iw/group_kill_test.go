package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/internal/trash/trashtest"
)

// addMember makes a repository beside the project, and names it in the user's repos. It gives its main checkout.
func (p *project) addMember(name, config string) string {
	dir := filepath.Join(filepath.Dir(p.dir), name)
	p.Write(filepath.Join(dir, ".iw/config.conf"), config)
	trashtest.Sh(p.t, dir, "INIT_FLAGS=\n"+trashtest.Project)
	const own = ".config/iw/config.conf"
	p.Write(own, fmt.Sprintf("%s\nrepos.%s.path = %q\n", read(p.Dir, own), name, dir))
	return dir
}

// timedKiller kills each command at a seeded share of the time that it usually takes.
type timedKiller struct {
	*project
	random *rand.Rand
	usual  map[string]time.Duration
	kills  map[string]int
}

// finish runs a command, kills it, and runs it again. done is what a rerun says that finds nothing left to do.
func (k timedKiller) finish(done string, args ...string) {
	k.t.Helper()
	name := args[0]
	if k.usual[name] == 0 {
		began := time.Now()
		k.iw(args...)
		k.usual[name] = time.Since(began)
		return
	}
	cmd := k.command(args...)
	cmd.Session = true
	process, err := cmd.Start(k.t.Context())
	if err != nil {
		k.t.Fatal(err)
	}
	time.Sleep(time.Duration(k.random.Float64() * float64(k.usual[name]))) // the point of the kill, not a wait
	kill(process, k.kills[name]%2 == 1)
	if process.Wait() == nil {
		k.usual[name] = k.usual[name] * 4 / 5
		return
	}
	k.kills[name]++
	if output, code := k.try(args...); code != 0 && !strings.Contains(output, done) {
		k.t.Fatalf("the rerun of iw %q exited with %d:\n%s", args, code, output)
	}
}

func TestGroupSurvivesKills(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, backend string) {
		p := newProject(t, backend, "ports = [web]")
		repos := []string{p.dir, p.addMember("web", ""), p.addMember("docs", "")}
		k := timedKiller{project: p, random: rand.New(rand.NewPCG(25, 1)), usual: map[string]time.Duration{}, kills: map[string]int{}}
		for round := range 1 + max(2, testenv.Rounds(15)) {
			key := fmt.Sprint("KILL-", round)
			look := func() (all []string) {
				for _, repo := range repos {
					all = slices.Concat(all, trashtest.Snapshot(t, repo+"-"+key))
				}
				return all
			}
			expect := func(after string, present bool) {
				t.Helper()
				_, open := workspaceNamed(p.Server, "app-"+key)
				isWrong := func(repo string) bool { return paths.Exists(repo+"-"+key) != present }
				if open != present || slices.ContainsFunc(repos, isWrong) {
					t.Fatalf("%s is not whole after %s:\n%s", key, after, p.iw("list", "--all"))
				}
			}

			k.finish("iw open "+key, "start", key, "--with", "web,docs")
			expect("start", true)
			p.iw("exec", key, "--", "sh", "-ec", `echo $0 >$0; git add $0; git commit -qm $0; echo staged >>$0; git add $0; echo new >new`, key)
			before := look()

			k.finish("in the trash already", "rm", key, "--force", "--delete-branch")
			expect("rm", false)
			k.finish("is not in the trash", "undo", key)
			expect("undo", true)
			trashtest.Same(t, before, look())

			p.iw("exec", key, "--", "sh", "-ec", "rm new; git commit -qm staged")
			k.finish("in the trash already", "merge", key, "--squash")
			expect("merge", false)
			for _, repo := range repos {
				if landed := p.Run(repo, "git", "log", "--format=%h", "main", "--", key); len(strings.Fields(landed)) != 1 || read(repo, key) != key+"\nstaged\n" {
					t.Fatalf("%s has %s in the commits %q", repo, key, landed)
				}
			}
		}
		t.Log("kills:", k.kills)
	})
}
