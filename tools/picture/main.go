// Command picture draws the manual's pictures. For each, it builds iw, stages a
// repository on a private tmux server, runs one command there, and writes what
// the pane shows. Run it from the root of the repository.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
)

type picture struct {
	file, command string
	rows          int
	// stage returns the folder in which to run the command.
	stage func(testenv.T, *testenv.Server) string
	// complete matches the screen once all of it is there.
	complete string
}

func main() {
	folder := flag.String("o", "docs", "the folder to write to")
	columns := flag.Int("columns", 120, "the terminal's width")
	flag.Parse()
	for _, p := range []picture{
		{"dashboard.svg", "iw dash", 23, stageDashboard, `~1.*merged.*proceed`},
		{"run.svg", "iw run --assigned --merge", 10, stageBacklog, `151 .*merged.*152 .*review.*unit tests.*153 +working +1.*154 .*asks.*156 .*parked`},
	} {
		file := filepath.Join(*folder, p.file)
		if err := os.WriteFile(file, []byte(p.take(*columns)), 0o644); err != nil {
			log.Fatal(err)
		}
		log.Print("wrote ", file)
	}
}

// take gives the picture as SVG.
func (p picture) take(columns int) string {
	var cleanups []func()
	clean := func() {
		for _, cleanup := range slices.Backward(cleanups) {
			cleanup()
		}
	}
	defer clean()
	var screen string
	t := testenv.Adapt(func(f func()) { cleanups = append(cleanups, f) }, func(args ...any) {
		clean()
		log.Fatal(append(args, "\n"+screen)...)
	})

	s := testenv.Start(t, testenv.Tmux)
	bin := filepath.Join(s.Root, "bin")
	s.Setenv("PATH=" + bin + ":" + os.Getenv("PATH"))
	if err := (run.Cmd{Name: "go", Args: []string{"build", "-o", filepath.Join(bin, "iw"), "./cmd/iw"}}).Run(context.Background()); err != nil {
		t.Fatal(err)
	}
	dir := p.stage(t, s)
	session := []string{"new-session", "-d", "-x", strconv.Itoa(columns), "-y", strconv.Itoa(p.rows), "-c", dir, "-P", "-F", "#{pane_id}"}
	pane := s.CLI(append(session, strings.Fields(p.command)...)...)
	complete := regexp.MustCompile("(?s)" + p.complete)
	testenv.Eventually(t, p.command, func() bool {
		screen = s.CLI("-u", "capture-pane", "-p", "-e", "-N", "-t", pane)
		return complete.MatchString(screen)
	})
	if strings.Contains(screen, s.Root) {
		t.Fatal("the screen shows a scratch path")
	}
	return draw(screen, p.command, columns, p.rows)
}
