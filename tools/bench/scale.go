package main

import (
	"fmt"
	"time"

	"github.com/iterative-works/iw/internal/testenv"
)

// timePair prints a row for iw's commands against bare ones.
func (s site) timePair(job string, rounds int, bare, iw func(round int) [][]string) {
	timed := func(commands func(int) [][]string) func(int) time.Duration {
		return func(round int) time.Duration { return s.time(commands(round)...) }
	}
	medians := s.b.medians(rounds, timed(bare), timed(iw))
	fmt.Printf("| %s | %s | %s | %s |\n", job, millis(medians[0]), millis(medians[1]), ratio(medians[1], medians[0]))
}

func always(commands ...[]string) func(int) [][]string {
	return func(int) [][]string { return commands }
}

const pairHeader = "\n| job | bare, ms | iw, ms | ratio |\n|---|---|---|---|"

// scale checks that iw's share does not grow with the repository.
func (b *bench) scale() {
	fmt.Println(pairHeader)
	startAndRemove := func(s site, label string, rounds int) {
		each := func(job func(string) [][]string, team string) func(int) [][]string {
			return func(round int) [][]string {
				s.settle()
				return job(fmt.Sprintf("%s-%d", team, round))
			}
		}
		s.timePair("start, "+label, rounds, each(s.bare().start, "BARE"), each(s.iw().start, "IW"))
		var dirs []string
		for round := range rounds + 1 {
			dirs = append(dirs, s.usualDir(fmt.Sprintf("BARE-%d", round)), s.usualDir(fmt.Sprintf("IW-%d", round)))
		}
		s.age(dirs...)
		s.timePair("rm, "+label, rounds, each(s.bare().rm, "BARE"), each(s.iw().rm, "IW"))
	}

	s := b.newSite(testenv.Tmux, 200)
	s.startMany(200)
	var statuses [][]string
	for n := range 200 {
		statuses = append(statuses, line("git", "-C", s.usualDir(listKey(n)), "status"))
	}
	s.timePair("list, 200 worktrees", 5, always(statuses...), always(s.iw().list...))
	startAndRemove(s, "200 worktrees", b.rounds)
	b.clean()

	s = b.newSite(testenv.Tmux, 200)
	s.addManyRefs()
	startAndRemove(s, "50,000 refs", b.rounds)
	s.startMany(listed)
	s.timePair("list, 50,000 refs", b.rounds, always(s.bare().list...), always(s.iw().list...))
	b.clean()

	startAndRemove(b.newSite(testenv.Tmux, 100_000), "100,000 files", 3)
}
