package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
)

// site is a repository and a running server that all contenders share.
type site struct {
	*testenv.Server
	b   *bench
	dir string
}

func (b *bench) newSite(backend string, files int, env ...string) site {
	// A shell with no start-up files keeps the panes' own work out of the figures.
	s := site{Server: testenv.Start(b, backend, append(env, "SHELL=/bin/sh")...), b: b}
	s.dir = s.Repo("app")
	for n := range files - 1 {
		s.Write(filepath.Join(s.dir, fmt.Sprintf("src/%d/%d.txt", n/50, n)), strings.Repeat(fmt.Sprintf("line of file %d\n", n), 40))
	}
	s.git("config", "gc.auto", "0")
	s.git("add", ".")
	s.git("commit", "--allow-empty", "-qm", "files")
	s.git("gc", "-q")
	if backend == testenv.Tmux {
		s.CLI("new-session", "-d", "-s", "home", "-c", s.dir)
	}
	return s
}

// addManyRefs adds 50,000 packed tags.
func (s site) addManyRefs() {
	s.Run(s.dir, "sh", "-c", `id=$(git rev-parse HEAD); seq 50000 | sed "s|.*|$id refs/tags/v&|" >>.git/packed-refs; sed -i.old 1d .git/packed-refs; git pack-refs --all`)
}

func (s site) git(args ...string) { s.time(append(line("git"), args...)) }

func (s site) tmux(args ...string) []string {
	return append([]string{"tmux", "-S", s.Socket}, args...)
}

// time runs commands one after another in the main checkout.
func (s site) time(commands ...[]string) time.Duration {
	began := time.Now()
	for _, words := range commands {
		if _, err := (run.Cmd{Name: words[0], Args: words[1:], Dir: s.dir, Env: s.Env}).Output(context.Background()); err != nil {
			s.b.Fatal(words, err)
		}
	}
	return time.Since(began)
}

// settle lets the disk, and what the last contender left running, come to rest.
func (s site) settle() {
	syscall.Sync()
	time.Sleep(30 * time.Millisecond)
}

// age makes checkouts as they are after some use: on the disk, with an index that git
// has written in a later second than the files.
func (s site) age(dirs ...string) {
	time.Sleep(time.Second)
	for _, dir := range dirs {
		s.Run(dir, "git", "status")
	}
	s.settle()
}
