package main

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/iterative-works/iw/internal/testenv"
)

// sync times catching up with one new commit of main, for issues of three commits each.
// With shared, each issue and main change one file, which then has to be merged.
func (b *bench) sync(job string, files int, shared bool, target string) {
	defer b.clean()
	s := b.newSite(testenv.Tmux, files)
	edit := func(dir, file string, line, text int) {
		s.Run(dir, "sh", "-ec", fmt.Sprintf("sed '%ds/.*/edit %d/' $0 >new; mv new $0; git commit -qam edit", line, text), file)
	}
	file := func(n int) string { return filepath.Join("src", fmt.Sprint(n/50), fmt.Sprint(n, ".txt")) }
	s.startMany(listed)
	var rebases [][]string
	for n := range listed {
		dir := s.usualDir(listKey(n))
		edit(dir, file(2*n+1), 30, n)
		edit(dir, file(2*n+2), 30, n)
		if shared {
			edit(dir, file(0), 30, n)
		} else {
			edit(dir, file(2*n+1), 20, n)
		}
		rebases = append(rebases, line("git", "-C", dir, "rebase", "-q", "main"))
	}
	moves := 0
	afterMainMoves := func(commands ...[]string) func(int) time.Duration {
		return func(int) time.Duration {
			s.time(line(b.iw, "sync", "--all")) // it notes where the bare commands have left the branches
			moves++
			edit(s.dir, file(0), 1, moves)
			for n := range listed {
				s.age(s.usualDir(listKey(n)))
			}
			s.settle()
			return s.time(commands...)
		}
	}
	medians := b.medians(b.rounds/2+1, afterMainMoves(rebases...), afterMainMoves(line(b.iw, "sync", "--all")))
	fmt.Printf("| %s | %d | %s | - | - | %s | %s |\n", job, files, millis(medians[0]), ratio(medians[1], medians[0]), target)
}
