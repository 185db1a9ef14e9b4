package launch

import (
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/port"
)

func TestAHandOverIsAboutTheMostUrgentAgentThatMayBeInATurn(t *testing.T) {
	now := time.Now()
	justSent := agent.State{Started: now.Add(-time.Hour), Turn: agent.Turn{Sent: now, Owed: 1}}
	idle := agent.View{Kind: "idle", State: port.Idle}
	failed := agent.View{Kind: "failed", State: port.Idle, Failed: true}
	sent := agent.View{Kind: "sent", State: port.Idle, Pane: "1", Run: &agent.Run{State: justSent}}
	working := agent.View{Kind: "working", State: port.Working}
	blocked := agent.View{Kind: "blocked", State: port.Blocked}
	for _, c := range []struct {
		views []agent.View
		want  string
		busy  bool
	}{
		{[]agent.View{idle, failed}, "failed", false},
		{[]agent.View{failed, sent}, "sent", true},
		{[]agent.View{sent, working, blocked}, "blocked", true},
	} {
		if got, busy := predecessor(c.views, now, time.Minute); got.Kind != c.want || busy != c.busy {
			t.Errorf("got %s, busy %t; want %s, busy %t", got.Kind, busy, c.want, c.busy)
		}
	}
}
