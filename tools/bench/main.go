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

func (b *bench) TempDir() string { return testenv.NewHome(b).Dir }

func (b *bench) clean() {
	pending := b.cleanups
	b.cleanups = nil
	for _, cleanup := range slices.Backward(pending) {
		cleanup()
	}
}

// part is what -only can pick: as a rule, one row.
type part struct {
	name string
	run  func(*bench)
}

const (
	small = 200
	large = 10_000
)

// table is what runs by default.
var table = []part{
	{"start-small", func(b *bench) { b.start(testenv.Tmux, small, 1.3) }},
	{"start-large", func(b *bench) { b.start(testenv.Tmux, large, 1) }},
	{"start-spare", func(b *bench) { b.startFromSpare(0.2) }},
	{"start-vite", func(b *bench) { b.startVite(0.1) }},
	{"start-herdr", func(b *bench) { b.start(testenv.Herdr, small, 1.8) }},
	{"start-refs", func(b *bench) { b.startAmongRefs(1.3) }},
	{"start-group-small", func(b *bench) { b.startGroup(small, 1) }},
	{"start-group-large", func(b *bench) { b.startGroup(large, 1) }},
	{"rm-small", func(b *bench) { b.remove(testenv.Tmux, small, 1.2) }},
	{"rm-large", func(b *bench) { b.remove(testenv.Tmux, large, 0.5) }},
	{"rm-herdr", func(b *bench) { b.remove(testenv.Herdr, small, 0) }},
	{"list-small", func(b *bench) { b.list(small, 0.6) }},
	{"list-large", func(b *bench) { b.list(large, 0.55) }},
	{"summary-small", func(b *bench) { b.summary(small, 0.1) }},
	{"summary-large", func(b *bench) { b.summary(large, 0.1) }},
	{"sync-apart", func(b *bench) { b.sync(row{"`sync --all` of 20, against `git rebase` in each", small, 1.5}, false) }},
	{"sync-shared", func(b *bench) { b.sync(row{"the same, with a file to merge in each", small, 1.5}, true) }},
	{"version", func(b *bench) { b.version(2.5) }},
	{"completion", func(b *bench) { b.completion(2) }},
	{"memory", func(b *bench) { b.memory(30) }},
	{"run-turn", func(b *bench) { b.nextStep(1000) }},
	{"run-waiting", (*bench).waiting},
}

// extras print tables of their own, and take minutes each.
var extras = []part{
	{"scale", (*bench).scale},
	{"dashboard", (*bench).dashboard},
}

func main() {
	b := &bench{random: rand.New(rand.NewPCG(1, 8))}
	flag.StringVar(&b.iw, "iw", "bin/iw", "the binary to measure")
	flag.IntVar(&b.rounds, "rounds", 21, "rounds for each figure; slow jobs get a third")
	only := flag.String("only", "", "the parts to run, with commas: "+names(slices.Concat(table, extras))+", or a word of those names")
	flag.Parse()
	b.iw = paths.Real(b.iw)
	b.rounds = max(b.rounds, 1)

	rows := table
	var others []part
	if *only != "" {
		words := strings.Split(*only, ",")
		for _, word := range words {
			if len(pick(slices.Concat(table, extras), word)) == 0 {
				log.Fatalf("-only: %q names no part; -h lists them", word)
			}
		}
		rows = pick(table, words...)
		others = pick(extras, words...)
	}
	began := time.Now()
	fmt.Printf("%s/%s, %d cores\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	if len(rows) > 0 {
		fmt.Println(header)
	}
	for _, p := range slices.Concat(rows, others) {
		p.run(b)
		b.clean()
	}
	fmt.Printf("\nThis took %s.\n", time.Since(began).Round(time.Second))
}

func names(parts []part) string {
	var all []string
	for _, p := range parts {
		all = append(all, p.name)
	}
	return strings.Join(all, ", ")
}

// pick keeps the parts whose name is or has one of the words.
func pick(parts []part, words ...string) []part {
	return slices.DeleteFunc(slices.Clone(parts), func(p part) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return strings.Contains("-"+p.name+"-", "-"+word+"-") })
	})
}

// slowRounds is for a job that takes seconds.
func (b *bench) slowRounds() int { return max(b.rounds/3, 1) }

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
