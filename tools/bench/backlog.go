package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	mock "github.com/iterative-works/iw/internal/apiclient/apitest"
	"github.com/iterative-works/iw/internal/forge"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
)

func printFigure(job string, figure, target float64) {
	row{job: job, target: target}.print(map[string]string{"iw": fmt.Sprintf("%.1f", figure)}, figure)
}

// nextStep times iw run from the end of an agent's turn to the first command of the check.
// The check always fails, so each round gives a sample.
func (b *bench) nextStep(targetMillis float64) {
	work := filepath.Join(b.TempDir(), "work")
	s := b.newSite(testenv.Tmux, small, "STANDIN_WORK="+work)
	s.Write(work, "echo $$ >>work; git add work; git commit -qm Work")
	check := fmt.Sprintf("touch ~/$$.began; touch -r %s ~/$$.ended; exit 1", run.Quote(s.log()))
	s.Write(".config/iw/config.conf", s.robotConfig()+fmt.Sprintf("hooks.check = %q\nrun.rounds = %d\n", check, b.rounds))
	parks := run.Cmd{Name: b.iw, Args: line("run", "TURN-1", "--agent", "robot", "--prompt", "Work"), Dir: s.dir, Env: s.Env}
	output, err := parks.Output(context.Background())
	checks, _ := filepath.Glob(filepath.Join(s.Dir, "*.began"))
	if len(checks) != b.rounds+1 {
		b.Fatal(string(output), err)
	}
	var delays []float64
	for _, began := range checks {
		ended := strings.TrimSuffix(began, "began") + "ended"
		delays = append(delays, float64(b.changedAt(began).Sub(b.changedAt(ended)).Milliseconds()))
	}
	slices.Sort(delays)
	printFigure("`run`: from a turn's end to the check, median ms", delays[len(delays)/2], targetMillis)
	printFigure("the same, slowest", slices.Max(delays), targetMillis)
}

func (b *bench) changedAt(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		b.Fatal(err)
	}
	return info.ModTime()
}

// waiting measures iw run while all its issues wait for CI on GitHub.
func (b *bench) waiting() {
	if !paths.Exists("/proc/self/stat") {
		row{job: "`run`, waiting"}.print(map[string]string{"iw": "needs /proc"}, 0)
		return
	}
	few := b.costOfWaiting(20)
	printFigure("`run`, 20 issues waiting: % of a core", few.percentOfCore, 2)
	printFigure("the same, peak MB", few.megabytes, 30)
	printFigure("the same, requests to GitHub a minute", few.requests, 4)
	b.clean()
	many := b.costOfWaiting(200)
	printFigure("`run`, 200 issues against 20: processor time", many.percentOfCore/few.percentOfCore, 10)
	printFigure("the same, memory", many.megabytes/few.megabytes, 10)
	printFigure("the same, requests", many.requests/few.requests, 10)
}

// cost is that of one minute.
type cost struct{ percentOfCore, megabytes, requests float64 }

// ghStandIn knows only the GraphQL requests that 'gh api' makes.
const ghStandIn = `#!/bin/sh
exec curl -si --cacert "$SSL_CERT_FILE" -H "Authorization: token $GH_ENTERPRISE_TOKEN" --data-binary @- %s/api/graphql
`

func (b *bench) costOfWaiting(issues int) (c cost) {
	host := mock.Start(b, mock.GitHub())
	s := b.newSite(testenv.Tmux, small, append(host.Env, "IW_CHECKS_GRACE=")...)
	if !mock.Real(b) {
		gh := s.Write("stand-ins/gh", fmt.Sprintf(ghStandIn, host.Site))
		s.Run(s.dir, "chmod", "+x", gh)
		s.Setenv("PATH=" + filepath.Dir(gh) + ":" + run.Getenv(s.Env, "PATH"))
	}
	s.Write(".config/iw/config.conf", s.robotConfig()+"tracker { type = github, teamPrefix = LIST }\n")
	host.Adopt(s.Home, s.dir)
	s.time(line(b.iw, "trust", "--yes"))
	process := s.runUntilAllWait(s.openPullRequests(host, issues))

	host.With(func(w *mock.World) { w.Requests = nil })
	c.percentOfCore = percentOfCore(process, time.Minute)
	host.With(func(w *mock.World) { c.requests = float64(len(w.Requests)) })
	status, _ := os.ReadFile(process + "/status")
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	if _, err := fmt.Sscan(peak, &c.megabytes); err != nil {
		b.Fatal("iw run has ended: ", err)
	}
	c.megabytes /= 1024
	return c
}

// openPullRequests starts issues, each with an idle agent, a commit, and a pull request whose CI is running.
func (s site) openPullRequests(host *mock.Host, count int) (keys []string) {
	host.With(func(w *mock.World) {
		w.Bare = "" // the mock would ask git about every pull request at every request
		w.Checks = map[string][]mock.Check{}
	})
	for n := 1; n <= count; n++ {
		key := listKey(n)
		keys = append(keys, key)
		host.With(func(w *mock.World) { w.AddIssue(mock.Issue{Title: key}) })
		s.time(line(s.b.iw, "start", key, "--agent", "robot", "--no-focus", "--no-fetch"))
		head := s.Run(s.usualDir(key), "sh", "-ec", `echo work >"$0"; git add .; git commit -qm Work; git rev-parse HEAD`, key)
		host.With(func(w *mock.World) {
			w.Pulls = append(w.Pulls, &mock.Pull{Number: n, Branch: key, Base: "main", Head: head, State: forge.Open})
			w.Checks[head] = []mock.Check{{ID: n, Name: "unit", Outcome: forge.Pending}}
		})
	}
	return keys
}

// runUntilAllWait leaves iw run going, and gives its folder in /proc.
func (s site) runUntilAllWait(keys []string) (process string) {
	log, err := os.Create(filepath.Join(s.Root, "run.log"))
	if err != nil {
		s.b.Fatal(err)
	}
	defer log.Close()
	ctx, stop := context.WithCancel(context.Background())
	running, err := run.Cmd{Name: s.b.iw, Args: append(line("run", "--agent", "robot"), keys...), Dir: s.dir, Env: s.Env, Stdout: log, Stderr: log}.Start(ctx)
	if err != nil {
		s.b.Fatal(err)
	}
	s.b.Cleanup(func() {
		stop()
		_ = running.Wait()
	})
	for began := time.Now(); ; time.Sleep(time.Second) {
		output, _ := os.ReadFile(log.Name())
		if strings.Count(string(output), "still being checked") >= len(keys) {
			return fmt.Sprint("/proc/", running.PID())
		}
		if time.Since(began) > time.Duration(len(keys))*5*time.Second {
			s.b.Fatal("the issues never came to wait:\n", string(output))
		}
	}
}
