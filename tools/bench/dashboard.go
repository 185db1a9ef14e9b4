package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
)

const (
	dashWorktrees, dashAgents = 20, 5
	// dashIdle holds many of the dashboard's slowest timers.
	dashIdle = 30 * time.Second
)

// dashboard measures how soon iw dash shows a blocked agent, and what it costs at rest.
func (b *bench) dashboard() {
	fmt.Printf("\nThe dashboard, with %d worktrees and %d agents:\n\n", dashWorktrees, dashAgents)
	fmt.Println("| backend | blocked to top row, median ms | slowest, ms | target | idle, % of a core | target |\n|---|---|---|---|---|---|")
	for _, backend := range []string{testenv.Tmux, testenv.Herdr} {
		if _, installed := run.LookPath(backend); !installed {
			fmt.Printf("| %s | not installed | | | | |\n", backend)
			continue
		}
		d := b.newWatched(backend)
		share := d.idleShare()
		delays := make([]time.Duration, max(1, b.rounds))
		for round := range delays {
			delays[round] = d.block(listKey(dashWorktrees - 1 - round%dashAgents))
		}
		slices.Sort(delays)
		fmt.Printf("| %s | %s | %s | 1000 | %s | 2 |\n", backend, millis(delays[len(delays)/2]), millis(delays[len(delays)-1]), share)
		b.clean()
	}
}

// watched is a site with agents, and a dashboard whose terminal is another tmux server.
type watched struct {
	site
	viewer *testenv.Server
}

func (b *bench) newWatched(backend string) watched {
	d := watched{b.newSite(backend, 200), testenv.Start(b, testenv.Tmux)}
	d.Write(".config/iw/config.conf", d.robotConfig())
	d.startMany(dashWorktrees)
	for n := range dashWorktrees {
		d.Run(d.usualDir(listKey(n)), "git", "commit", "-q", "--allow-empty", "-m", "Work")
		if n >= dashWorktrees-dashAgents {
			d.time(line(b.iw, "open", listKey(n), "--agent", "robot", "--no-focus"), line(b.iw, "wait", listKey(n)))
		}
	}
	d.viewer.CLI("new-session", "-d", "-x", "140", "-y", "50", "-c", d.dir, "exec env -i "+run.Quote(append(run.With(d.Env, "TERM=screen-256color"), b.iw, "dash")...))
	d.await(`(?s)5 idle.*↑1`)
	// The last row has an agent, whose pane is then previewed.
	d.viewer.CLI("send-keys", "G")
	d.await(`standin started`)
	return d
}

// robotConfig defines a scripted agent, which writes what it does to the site's log.
func (s site) robotConfig() string {
	command := run.Quote("env", "STANDIN_REPORT="+s.b.iw+" agent report", "STANDIN_LOG="+s.log(), "bash", paths.Real("testdata/bin/standin"))
	return fmt.Sprintf("agents.robot { kind = claude, run = %q }\n", command)
}

func (s site) log() string { return filepath.Join(s.Root, "agents.log") }

// await returns when the screen matches, later by a few milliseconds at most.
func (d watched) await(pattern string) {
	wanted := regexp.MustCompile("(?m)" + pattern)
	for began := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		screen := d.viewer.CLI("-u", "capture-pane", "-p")
		if wanted.MatchString(screen) {
			return
		}
		if time.Since(began) > 30*time.Second {
			d.b.Fatal("the dashboard never showed ", pattern, ":\n", screen)
		}
	}
}

// block has an agent ask a question, and times its row's way to the top. The
// clock starts as the agent prints the question, so its report is included.
func (d watched) block(key string) time.Duration {
	// Rounds must not fall into step with the dashboard's timers.
	time.Sleep(time.Duration(d.b.random.Int64N(int64(time.Second))))
	d.time(line(d.b.iw, "send", key, "ask"))
	d.await(`^.1 +` + key + ` +\S* *blocked`)
	shown := time.Now()
	asked, err := os.Stat(d.log())
	if err != nil {
		d.b.Fatal(err)
	}
	d.time(line(d.b.iw, "send", key, "--force", "y", "--wait"))
	d.await(`5 idle`)
	return shown.Sub(asked.ModTime())
}

// idleShare counts the dashboard and every program that it runs.
func (d watched) idleShare() string {
	process := "/proc/" + d.viewer.CLI("display-message", "-p", "#{pane_pid}")
	if !paths.Exists(process) {
		return "needs /proc"
	}
	time.Sleep(5 * time.Second) // until the preview has slowed down
	return fmt.Sprintf("%.2f", percentOfCore(process, dashIdle))
}

// percentOfCore watches a process, by its folder in /proc, and the programs that it runs.
func percentOfCore(process string, span time.Duration) float64 {
	used := func() (total time.Duration) {
		const tick = 10 * time.Millisecond
		text, _ := os.ReadFile(process + "/stat")
		_, rest, _ := strings.Cut(string(text), ") ")
		for _, field := range strings.Fields(rest)[11:15] { // utime, stime, cutime and cstime
			ticks, _ := strconv.Atoi(field)
			total += time.Duration(ticks) * tick
		}
		return total
	}
	before := used()
	time.Sleep(span)
	return 100 * (used() - before).Seconds() / span.Seconds()
}
