package main

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/iterative-works/iw/internal/testenv"
)

// startGroup compares one start that has two members with a start in each of the three repositories.
func (b *bench) startGroup(files int, target float64) {
	s := b.newSite(testenv.Tmux, files)
	repos := []string{s.dir}
	for _, name := range []string{"web", "docs"} {
		dir := filepath.Join(filepath.Dir(s.dir), name)
		s.git("clone", "-q", ".", dir)
		s.git("-C", dir, "remote", "remove", "origin")
		repos = append(repos, dir)
	}
	s.Write(".config/iw/config.conf", fmt.Sprintf("repos { web.path = %q, docs.path = %q }", repos[1], repos[2]))
	r := row{"start with two members, against three starts", files, target}
	b.race(r, b.roundsFor(files), []tool{s.bare(), s.iw()}, func(t tool, key string) time.Duration {
		s.settle()
		if t.name == "iw" {
			return s.time(line(b.iw, "start", key, "--with", "web,docs", "--no-focus"))
		}
		var starts [][]string
		for _, dir := range repos {
			starts = append(starts, line(b.iw, "-C", dir, "start", key, "--no-focus"))
		}
		return s.time(starts...)
	})
}
