package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/testenv"
)

// Half of the kills hit iw alone, and half its process group. A third are followed by doctor --fix.
func TestRenameSurvivesKills(t *testing.T) {
	t.Parallel()
	eachBackend(t, func(t *testing.T, backend string) {
		p := newProject(t, backend, "")
		p.iw("start", "KILL-0")
		p.Run(p.worktree("KILL-0"), "git", "commit", "--allow-empty", "-qm", "work")
		p.iw("start", "CHILD-1", "--base", "KILL-0")
		began := time.Now()
		p.iw("rename", "KILL-0", "KILL-1")
		span := time.Since(began)
		random := rand.New(rand.NewPCG(4, 60))

		for n := 1; n <= testenv.Rounds(60); n++ {
			from, to := fmt.Sprintf("KILL-%d", n), fmt.Sprintf("KILL-%d", n+1)
			cmd := p.command("rename", from, to)
			cmd.Session = true
			process, err := cmd.Start(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			time.Sleep(time.Duration(random.Float64() * float64(span))) // the point of the kill, not a wait
			kill(process, n%2 == 1)
			_ = process.Wait()
			if n%3 == 0 {
				p.try("doctor", "--fix")
			}
			p.iw("rename", from, to)

			got := gjson.Get(p.iw("status", to, "--json"), "[branch,workspace.name,commit.subject,children]").Raw
			if want := fmt.Sprintf(`["%s","app-%[1]s","work",["CHILD-1"]]`, to); strings.Join(strings.Fields(got), "") != want {
				t.Fatalf("got %s, not %s", got, want)
			}
			if branches, log := p.git("branch", "--list", "KILL-*"), p.iw("log", to); strings.Count(branches, "KILL") != 1 || strings.Count(log, "started") != 1 {
				t.Fatalf("after round %d:\n%s\n%s", n, branches, log)
			}
		}
	})
}
