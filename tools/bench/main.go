// Command bench times iw beside the bare commands that it stands for, and
// beside the peers that are installed. Each figure is a median, as a ratio to
// the bare commands' median in the same shuffled rounds.
package main

import (
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
)

// bench is one run's settings. It is the testenv.T of its scratch servers.
type bench struct {
	iw       string
	rounds   int
	random   *rand.Rand
	cleanups []func()
}

func (b *bench) Cleanup(f func()) { b.cleanups = append(b.cleanups, f) }

func (b *bench) Fatal(args ...any) {
	b.clean()
	log.Fatal(args...)
}

func (b *bench) clean() {
	pending := b.cleanups
	b.cleanups = nil
	for _, cleanup := range slices.Backward(pending) {
		cleanup()
	}
}

func main() {
	b := &bench{random: rand.New(rand.NewPCG(1, 8))}
	flag.StringVar(&b.iw, "iw", "bin/iw", "the binary to measure")
	flag.IntVar(&b.rounds, "rounds", 21, "rounds for each figure; large repositories get half")
	only := flag.String("only", "small,large,herdr,quick", "the parts to run; scale and dashboard are not among the default ones, since they take minutes")
	flag.Parse()
	b.iw = paths.Real(b.iw)
	wanted := func(part string) bool { return slices.Contains(strings.Split(*only, ","), part) }

	fmt.Printf("%s/%s, %d cores\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	if wanted("small") || wanted("large") || wanted("herdr") {
		fmt.Println("| job | files | bare, ms | worktrunk + tmux | workmux | iw | target |\n|---|---|---|---|---|---|---|")
	}
	if wanted("small") {
		b.compare(testenv.Tmux, 200, b.rounds, targets{1.3, 1.3, 0.7})
	}
	if wanted("large") {
		b.compare(testenv.Tmux, 10_000, b.rounds/2+1, targets{1.0, 0.5, 0.6})
	}
	if _, installed := run.LookPath("herdr"); installed && wanted("herdr") {
		b.compare(testenv.Herdr, 200, b.rounds, targets{})
	}
	if wanted("quick") {
		b.quick()
	}
	if wanted("scale") {
		b.scale()
	}
	if wanted("dashboard") {
		b.dashboard()
	}
}

// medians runs the contenders in a new order each round, after one round that does
// not count, and gives each one's median. A contender times its own work.
func (b *bench) medians(rounds int, contenders ...func(round int) time.Duration) []time.Duration {
	samples := make([][]time.Duration, len(contenders))
	for round := range rounds + 1 {
		for _, n := range b.random.Perm(len(contenders)) {
			took := contenders[n](round)
			if round > 0 {
				samples[n] = append(samples[n], took)
			}
		}
	}
	medians := make([]time.Duration, len(contenders))
	for n, times := range samples {
		slices.Sort(times)
		medians[n] = times[len(times)/2]
	}
	return medians
}

func ratio(took, floor time.Duration) string {
	return fmt.Sprintf("%.2f", took.Seconds()/floor.Seconds())
}

func millis(d time.Duration) string { return fmt.Sprintf("%.1f", d.Seconds()*1000) }
