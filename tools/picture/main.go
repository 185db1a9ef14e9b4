// Command picture draws docs/dashboard.svg. It builds iw, stages a repository
// on a private tmux server, runs iw dash there, and writes what the pane shows.
// Run it from the root of the repository.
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

const rows = 23

func main() {
	out := flag.String("o", "docs/dashboard.svg", "the file to write")
	columns := flag.Int("columns", 120, "the terminal's width")
	flag.Parse()
	var cleanups []func()
	clean := func() {
		for _, cleanup := range slices.Backward(cleanups) {
			cleanup()
		}
	}
	defer clean()
	t := testenv.Adapt(func(f func()) { cleanups = append(cleanups, f) }, func(args ...any) {
		clean()
		log.Fatal(args...)
	})

	s := testenv.Start(t, testenv.Tmux)
	bin := filepath.Join(s.Root, "bin")
	s.Setenv("PATH=" + bin + ":" + os.Getenv("PATH"))
	if err := (run.Cmd{Name: "go", Args: []string{"build", "-o", filepath.Join(bin, "iw"), "./cmd/iw"}}).Run(context.Background()); err != nil {
		t.Fatal(err)
	}
	dir := stage(s, bin)
	if err := storeHosted(context.Background(), dir); err != nil {
		t.Fatal(err)
	}
	screen := capture(t, s, dir, *columns)
	if strings.Contains(screen, s.Root) {
		t.Fatal("the screen shows a scratch path:\n" + screen)
	}
	if err := os.WriteFile(*out, []byte(draw(screen, "iw dash", *columns)), 0o644); err != nil {
		t.Fatal(err)
	}
	log.Print("wrote ", *out)
}

// capture runs the dashboard in dir, and gives its screen with the colours once all of it is there.
func capture(t testenv.T, s *testenv.Server, dir string, columns int) (screen string) {
	pane := s.CLI("new-session", "-d", "-x", strconv.Itoa(columns), "-y", strconv.Itoa(rows), "-c", dir, "-P", "-F", "#{pane_id}", "iw", "dash")
	complete := regexp.MustCompile(`(?s)~1.*merged.*proceed`)
	testenv.Eventually(t, "the dashboard", func() bool {
		screen = s.CLI("-u", "capture-pane", "-p", "-e", "-N", "-t", pane)
		return complete.MatchString(screen)
	})
	return screen
}
