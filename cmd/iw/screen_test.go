package main

import (
	"fmt"
	"regexp"
	"strconv"
	"testing"

	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
)

// screen is a terminal whose picture a test can read: the one pane of a tmux
// server of its own, which the program in it does not know of.
type screen struct {
	t    *testing.T
	tmux *testenv.Server
}

// screenOf runs a program in the main checkout, with the project's environment.
func (p *project) screenOf(width, height int, program ...string) *screen {
	s := &screen{t: p.t, tmux: testenv.Start(p.t, testenv.Tmux)}
	script := p.Write(s.tmux.Root+"/run", "exec env -i "+run.Quote(append(run.With(p.Env, "TERM=screen-256color"), program...)...))
	s.tmux.CLI("new-session", "-d", "-x", strconv.Itoa(width), "-y", strconv.Itoa(height), "-c", p.dir, "sh", script)
	return s
}

// shellScreen is a shell that has been given a line to run.
func (p *project) shellScreen(width, height int, line string) *screen {
	s := p.screenOf(width, height, "bash", "-i")
	s.shows(`ready\$`)
	s.press(line + "\r")
	return s
}

func (s *screen) text() string { return s.tmux.CLI("-u", "capture-pane", "-p") }

// styled is text with its escape sequences.
func (s *screen) styled() string { return s.tmux.CLI("-u", "capture-pane", "-p", "-e") }

// press types text as it is.
func (s *screen) press(text string) { s.tmux.CLI("send-keys", "-l", "--", text) }

func (s *screen) resize(width, height int) {
	s.tmux.CLI("resize-window", "-x", strconv.Itoa(width), "-y", strconv.Itoa(height))
}

// shows waits until the screen matches, with ^ and $ for the ends of lines.
func (s *screen) shows(pattern string) {
	s.t.Helper()
	s.await(pattern, true)
}

func (s *screen) lacks(pattern string) {
	s.t.Helper()
	s.await(pattern, false)
}

func (s *screen) await(pattern string, present bool) {
	s.t.Helper()
	wanted := regexp.MustCompile("(?m)" + pattern)
	seen := ""
	fail := func(args ...any) { s.t.Fatalf("%s; the screen shows:\n%s", fmt.Sprint(args...), seen) }
	testenv.Eventually(testenv.Adapt(s.t.Cleanup, fail), fmt.Sprintf("%q to be there: %v", pattern, present), func() bool {
		seen = s.text()
		return wanted.MatchString(seen) == present
	})
}
