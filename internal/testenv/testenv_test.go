package testenv_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
)

// attachToPrompt makes the workspace "one", and returns a client that shows its shell's prompt.
func attachToPrompt(t *testing.T, s *testenv.Server) *testenv.Terminal {
	workspace := "one"
	if s.Backend == testenv.Tmux {
		s.CLI("new-session", "-d", "-s", workspace)
	} else {
		s.CLI("workspace", "create", "--label", workspace)
		workspace = "w1"
	}
	client := s.Attach(workspace)
	testenv.Eventually(t, "the prompt", func() bool { return strings.Contains(client.Output(), "ready$") })
	return client
}

func TestServerIsPrivateAndEnds(t *testing.T) {
	testenv.Each(t, func(t *testing.T, s *testenv.Server) {
		client := attachToPrompt(t, s)
		client.Type(`test "$HOME:$EXTRA:$PATH" = '` + s.Dir + `':yes:"$TESTENV_PATH" && touch ~/private` + "\r")
		testenv.Eventually(t, "the pane to have the scratch environment", func() bool {
			return strings.Contains(s.Run(s.Dir, "ls"), "private")
		})

		server, running := proc.Identify(s.PID())
		s.Restart()
		if !running || server.Alive() {
			t.Errorf("running before the restart: %v; after it: %v", running, server.Alive())
		}
		if s.Backend == testenv.Herdr && !strings.Contains(s.CLI("workspace", "list"), `"one"`) {
			t.Error("herdr did not bring its workspace back")
		}
	}, "EXTRA=yes")
}

func TestServerEndsWhatAPaneRunsInAnotherSession(t *testing.T) {
	if _, found := run.LookPath("setsid"); !found {
		t.Skip("setsid is not installed")
	}
	testenv.Each(t, func(t *testing.T, s *testenv.Server) {
		attachToPrompt(t, s).Type(`setsid --wait sh -c 'echo $$ >~/pid; exec sleep 60'` + "\r")
		var sleeper proc.ID
		testenv.Eventually(t, "the program to run", func() (running bool) {
			written, _ := os.ReadFile(filepath.Join(s.Dir, "pid"))
			pid, _ := strconv.Atoi(strings.TrimSpace(string(written)))
			sleeper, running = proc.Identify(pid)
			return pid > 0 && running
		})

		s.Stop()
		if sleeper.Alive() {
			t.Error("the program has outlived the server")
		}
	})
}
