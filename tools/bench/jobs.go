package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
)

func (b *bench) roundsFor(files int) int {
	if files >= large {
		return b.slowRounds()
	}
	return b.rounds
}

func jobOn(job, backend string) string {
	if backend == testenv.Tmux {
		return job
	}
	return job + " on " + backend
}

func (b *bench) start(backend string, files int, target float64) {
	r := row{jobOn("start", backend), files, target}
	if r.skipped(backend) {
		return
	}
	b.newSite(backend, files).raceStarts(r)
}

func (b *bench) startAmongRefs(target float64) {
	s := b.newSite(testenv.Tmux, small)
	s.addManyRefs()
	s.raceStarts(row{"start with 50,000 refs", small, target})
}

func (s site) raceStarts(r row) {
	s.b.race(r, s.b.roundsFor(r.files), s.tools(), func(t tool, key string) time.Duration {
		s.settle()
		return s.time(t.start(key)...)
	})
}

// remove prints two rows. Just after a checkout git must read the files again, but
// they have not reached the disk and are quick to delete. Later it is the other way round.
func (b *bench) remove(backend string, files int, target float64) {
	r := row{jobOn("rm", backend) + ", just after start", files, target}
	if r.skipped(backend) {
		return
	}
	s := b.newSite(backend, files)
	tools := s.tools()
	rounds := b.roundsFor(files)
	b.race(r, rounds, tools, func(t tool, key string) time.Duration {
		s.settle()
		s.time(t.start(key + "0000")...)
		return s.time(t.rm(key + "0000")...)
	})

	var dirs []string
	for round := range rounds + 1 {
		for _, t := range tools {
			s.time(t.start(t.key(round))...)
			dirs = append(dirs, t.dir(t.key(round)))
		}
	}
	s.age(dirs...)
	r.job = jobOn("rm", backend) + ", settled"
	b.race(r, rounds, tools, func(t tool, key string) time.Duration {
		commands := t.rm(key)
		s.settle()
		return s.time(commands...)
	})
}

// siteToList has issues in the middle of their work.
func (b *bench) siteToList(files int) site {
	s := b.newSite(testenv.Tmux, files)
	s.startMany(listed)
	// Each issue has a commit, and every fourth has uncommitted work, so that no column is idle.
	var dirs []string
	for n := range listed {
		dir := s.usualDir(listKey(n))
		s.Run(dir, "sh", "-ec", fmt.Sprintf("echo work >>src/0/%d.txt; git commit -qam Work", n))
		if n%4 == 0 {
			s.Run(dir, "sh", "-ec", "echo more >>src/1/50.txt; touch src/1/new.txt")
		}
		dirs = append(dirs, dir)
	}
	s.age(dirs...)
	return s
}

func (b *bench) list(files int, target float64) {
	s := b.siteToList(files)
	b.race(row{"list", files, target}, b.roundsFor(files), s.tools(), func(t tool, _ string) time.Duration { return s.time(t.list...) })
}

// summary gives each issue an agent that says it is working, so that there is something to count.
func (b *bench) summary(files int, target float64) {
	s := b.siteToList(files)
	s.Write(".config/iw/config.conf", fmt.Sprintf("agents.busy.run = %q", run.Quote(b.iw)+" agent report working; sleep 3600"))
	for n := range listed {
		s.time(line(b.iw, "open", listKey(n), "--agent", "busy", "--no-focus"))
	}
	testenv.Eventually(b, "every agent to work", func() bool { return s.Run(s.dir, b.iw, "summary") == fmt.Sprint(listed, " working") })
	commands := map[string][]string{"bare": line(b.iw, "list"), "iw": line(b.iw, "summary")}
	r := row{"`iw summary`, against `iw list`", files, target}
	b.race(r, 2*b.rounds, []tool{s.bare(), s.iw()}, func(t tool, _ string) time.Duration { return s.time(commands[t.name]) })
}

func (b *bench) version(target float64) {
	s := b.newSite(testenv.Tmux, small)
	r := row{job: "`iw version`, against `git --version`", target: target}
	b.race(r, 10*b.rounds, s.tools(), func(t tool, _ string) time.Duration { return s.time(t.version) })
}

func (b *bench) completion(target float64) {
	s := b.newSite(testenv.Tmux, small)
	s.startMany(listed)
	commands := map[string][]string{"bare": line("git", "worktree", "list"), "iw": line(b.iw, "__complete", "open", "")}
	r := row{job: "completing a key, against `git worktree list`", target: target}
	b.race(r, 10*b.rounds, []tool{s.bare(), s.iw()}, func(t tool, _ string) time.Duration { return s.time(commands[t.name]) })
}

// memory is the most that one process holds, the tool or a child, in start, list or rm.
func (b *bench) memory(megabytes float64) {
	const gnuTime = "/usr/bin/time"
	r := row{"peak memory, MB", large, megabytes}
	if r.skipped(gnuTime) {
		return
	}
	s := b.newSite(testenv.Tmux, large)
	s.startMany(4)
	report := filepath.Join(s.Root, "memory")
	peaks := map[string]float64{}
	cells := map[string]string{}
	for _, t := range s.tools()[1:] {
		for _, command := range slices.Concat(t.start(t.key(0)), t.list, t.rm(t.key(0))) {
			s.time(append(line(gnuTime, "-f", "%M", "-o", report), command...))
			text, _ := os.ReadFile(report)
			kilobytes, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
			if err != nil {
				b.Fatal(err)
			}
			peaks[t.name] = max(peaks[t.name], kilobytes/1024)
		}
		cells[t.name] = fmt.Sprintf("%.1f", peaks[t.name])
	}
	r.print(cells, peaks["iw"])
}
