package testenv_test

import (
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/testenv"
)

func TestServerIsPrivateAndEnds(t *testing.T) {
	testenv.Each(t, func(t *testing.T, s *testenv.Server) {
		workspace := "one"
		if s.Backend == testenv.Tmux {
			s.CLI("new-session", "-d", "-s", workspace)
		} else {
			s.CLI("workspace", "create", "--label", workspace)
			workspace = "w1"
		}
		client := s.Attach(workspace)
		testenv.Eventually(t, "the prompt", func() bool { return strings.Contains(client.Output(), "ready$") })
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
