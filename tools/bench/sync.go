package main

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/iterative-works/iw/internal/testenv"
)

// sync times catching up with one new commit of main, for issues of three commits each.
// With shared, each issue and main change one file, which then has to be merged.
func (b *bench) sync(r row, shared bool) {
	s := b.newSite(testenv.Tmux, r.files)
	edit := func(dir, file string, line, text int) {
		s.Run(dir, "sh", "-ec", fmt.Sprintf("sed '%ds/.*/edit %d/' $0 >new; mv new $0; git commit -qam edit", line, text), file)
	}
	file := func(n int) string { return filepath.Join("src", fmt.Sprint(n/50), fmt.Sprint(n, ".txt")) }
	s.startMany(listed)
	var dirs []string
	commands := map[string][][]string{"iw": {line(b.iw, "sync", "--all")}}
	for n := range listed {
		dir := s.usualDir(listKey(n))
		edit(dir, file(2*n+1), 30, n)
		edit(dir, file(2*n+2), 30, n)
		if shared {
			edit(dir, file(0), 30, n)
		} else {
			edit(dir, file(2*n+1), 20, n)
		}
		dirs = append(dirs, dir)
		commands["bare"] = append(commands["bare"], line("git", "-C", dir, "rebase", "-q", "main"))
	}
	moves := 0
	b.race(r, b.slowRounds(), []tool{s.bare(), s.iw()}, func(t tool, _ string) time.Duration {
		s.time(commands["iw"]...) // it notes where the bare commands have left the branches
		moves++
		edit(s.dir, file(0), 1, moves)
		s.age(dirs...)
		return s.time(commands[t.name]...)
	})
}
