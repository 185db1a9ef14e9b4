package agent

import (
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/port"
)

func TestTheNextProgramIsNotTheAgentThatJustEnded(t *testing.T) {
	busy := System{Alive: func(proc.ID) bool { return true }, AtPrompt: func(proc.ID) bool { return false }}
	for _, c := range []struct {
		listed string
		ago    time.Duration
		want   bool
	}{{"claude", time.Second, false}, {"claude", time.Minute, true}, {"codex", time.Second, true}} {
		ended := Run{Kind: "claude", State: port.Exited, Since: time.Now().Add(-c.ago)}
		if got := ended.supersededBy(port.Agent{Kind: c.listed, State: port.Idle}, busy); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
