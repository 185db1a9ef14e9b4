//go:build agents && linux

package agents

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/agent/profile"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/internal/testenv/fakemodel"
	"github.com/iterative-works/iw/port"
)

var rounds = flag.Int("rounds", 20, "how many times each series refuses")

// refuse declines a permission or a question of the model's, by each command in turn.
func (w *world) refuse(n int) {
	question := []string{fakemodel.Run, fakemodel.Ask}[n/2%2]
	if w.kind == "codex" { // its model asks only in plan mode
		w.setPlanMode(w.pane(first), question == fakemodel.Ask)
	}
	w.iw(3, "send", first, question, "--wait")
	if question == fakemodel.Ask { // one of whose choices the model has called Yes
		w.contains(w.iw(1, "answer", first, "yes"), "no choice that is plainly 'yes'")
	}
	if n%2 == 0 {
		w.iw(0, "answer", first, "no")
		w.iw(0, "wait", first)
	} else {
		w.iw(0, "send", first, "--force", "no", "--wait")
		w.expect("the message", w.newest().Newest(), "no")
	}
	for _, result := range w.newest().Results {
		if strings.Contains(result, fakemodel.Refusing) || strings.Contains(result, fakemodel.Agreeing) {
			w.fail("the model was told of a choice: %s", result)
		}
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	eachWorld(t, pinned, func(w *world) { w.repeat("refusals choose and run nothing", (*world).refuse) })
}

func TestRaces(t *testing.T) {
	t.Parallel()
	eachWorld(t, pinned, func(w *world) { w.repeat("sends that race a question run nothing", (*world).race) })
}

func (w *world) repeat(row string, round func(w *world, n int)) {
	w.openAttached(first)
	w.iw(0, "open", first, "--agent", w.kind, "--prompt", "I am "+first)
	w.passDialogs(first)
	steps := make([]step, *rounds)
	for n := range steps {
		steps[n] = step{fmt.Sprint("round ", n+1), func(w *world) {
			round(w, n)
			w.expect("whether it ran", w.ran(first), false)
		}}
	}
	w.follow(row, steps)
}

// race lets the question come from just before a send to just after it, a little later each round.
func (w *world) race(n int) {
	const before, span = 200 * time.Millisecond, 700 * time.Millisecond
	w.iw(0, "send", first, "--force", fakemodel.Hold+" "+fakemodel.Run)
	w.until("the model to be asked", w.model.Holding)
	time.AfterFunc(span*time.Duration(n)/time.Duration(*rounds), w.model.Release)
	time.Sleep(before)
	if said, code := w.try("send", first, "no, do not run that"); code != 0 {
		w.contains(said, "waiting for an answer")
	}
	if _, code := w.try("wait", first); code == 3 {
		// The keys that queue a message in opencode may have refused the question already.
		if said, code := w.try("answer", first, "no"); code != 0 && w.kind != "opencode" {
			w.fail("%s", said)
		}
	}
	w.iw(0, "wait", first)
}

// TestFigures has the machine to itself, since the parallel tests wait for it.
func TestFigures(t *testing.T) {
	for _, backend := range []string{testenv.Tmux, testenv.Herdr} {
		t.Run(backend, func(t *testing.T) {
			kinds := []string{"claude", "codex", "gemini", "opencode"}
			path := os.Getenv("PATH")
			for _, kind := range kinds {
				path = pinnedRelease(kind).bin() + ":" + path
			}
			w := newWorld(t, release{}, backend, "PATH="+path)
			agents := 0
			for _, kind := range kinds {
				t.Run(kind, func(t *testing.T) {
					agents++
					w := w.in(t)
					w.kind = kind
					key := fmt.Sprint("A-", agents)
					w.have(key)
					delays := make([]time.Duration, 5)
					for n := range delays {
						delays[n] = w.waitDelay(key).Round(time.Millisecond)
					}
					slices.Sort(delays)
					results.figure("%s, %s: wait returns %s after the screen changes (median of 5; slowest %s)", backend, kind, delays[2], delays[4])
				})
			}
			dash, supervisors := w.idleCost(agents)
			results.figure("%s, %d idle agents: the dashboard takes %.2f%% of a core, and their supervisors %.2f%% together", backend, agents, dash, supervisors)
		})
	}
}

// waitDelay is from the first sight of the end of a turn to the return of a wait for it.
func (w *world) waitDelay(key string) time.Duration {
	w.iw(0, "send", key, fakemodel.Hold)
	w.until("the model to be asked", w.model.Holding)
	returned := make(chan time.Time)
	go func() {
		w.try("wait", key)
		returned <- time.Now()
	}()
	time.Sleep(time.Second)
	rules := profile.Catalog(nil).Of(w.kind).Screen
	pane := w.pane(key)
	w.model.Release()
	for {
		asked := time.Now()
		if rules.Read(w.screen(pane)).State() != port.Working {
			return max((<-returned).Sub(asked), 0)
		}
		time.Sleep(15 * time.Millisecond)
	}
}

// idleCost is in percent of a core, and counts the programs that each has run.
func (w *world) idleCost(agents int) (dash, supervisors float64) {
	const period = 20 * time.Second
	terminal := w.NewTerminal()
	terminal.Start(w.repo, "iw", "dash")
	w.until("the dashboard", func() bool { return strings.Contains(terminal.Output(), fmt.Sprint(agents, " idle")) })
	time.Sleep(5 * time.Second)
	dashBefore := w.cpuSeconds("dash")
	supervisorsBefore := w.cpuSeconds("__agent")
	time.Sleep(period)
	percent := 100 / period.Seconds()
	return (w.cpuSeconds("dash") - dashBefore) * percent, (w.cpuSeconds("__agent") - supervisorsBefore) * percent
}

// cpuSeconds is what this world's processes of an iw command have used, with their ended children.
func (w *world) cpuSeconds(command string) (seconds float64) {
	for _, process := range processesOf(w.Home) {
		if len(process.Args) < 2 || process.Args[1] != command {
			continue
		}
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", process.PID))
		for _, field := range strings.Fields(string(stat))[13:17] {
			ticks, _ := strconv.ParseFloat(field, 64)
			seconds += ticks / 100
		}
	}
	return seconds
}
