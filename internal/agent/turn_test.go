package agent

import (
	"strings"
	"testing"
	"time"

	"github.com/iterative-works/iw/port"
)

const patience = 10 * time.Second

// replay applies events a tenth of a second apart. A state is a report, seen:STATE
// is a listing with a new Seq, send is a message, and a duration is a pause.
func replay(events string) (View, time.Time) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	run := Run{State: port.Unknown, Started: now}
	for n, event := range strings.Fields(events) {
		now = now.Add(100 * time.Millisecond)
		if pause, err := time.ParseDuration(event); err == nil {
			now = now.Add(pause)
		} else if state, listed := strings.CutPrefix(event, "seen:"); listed {
			run.RecordListing(port.Agent{State: port.AgentState(state), Seq: uint64(n + 1)}, now, true)
		} else if event == "send" {
			run.RecordMessage(now)
		} else {
			run.RecordReport(port.AgentState(event), now)
		}
	}
	return View{State: run.State, Since: run.Since, Run: &run}, now
}

func TestWhenAWaitEnds(t *testing.T) {
	for _, c := range []struct {
		events string
		until  port.AgentState
		want   Verdict
	}{
		{"idle", port.Idle, Reached},
		{"idle send", port.Idle, Pending},
		{"idle send 5s", port.Idle, Pending},
		{"idle send 11s", port.Idle, NoReaction},
		{"idle send working", port.Idle, Pending},
		{"idle send working 1h", port.Idle, Pending},
		{"idle send working idle", port.Idle, Reached},
		{"idle send working blocked", port.Idle, Blocked},
		{"idle send working exited", port.Idle, Exited},
		{"idle send exited", port.Exited, Reached},
		{"idle send 11s", port.Exited, Pending},
		{"idle 1h", port.Blocked, Pending},
		{"idle send 11s send working idle 2s", port.Idle, Reached},

		// A launch with a prompt: the first idle is only the agent coming up.
		{"send idle", port.Idle, Pending},
		{"send idle 5s", port.Idle, Pending},
		{"send idle working idle", port.Idle, Reached},
		{"send blocked idle", port.Idle, Pending},
		{"send blocked idle working idle", port.Idle, Reached},
		{"send", port.Idle, Pending},
		{"send 11s", port.Idle, NoState},
		{"send 11s", port.Exited, Pending},

		// A message behind a turn gets one of its own, or joins that one.
		{"working send idle", port.Idle, Pending},
		{"working send idle working", port.Idle, Pending},
		{"working send idle working idle", port.Idle, Reached},
		{"working send 1h idle 1s", port.Idle, Pending},
		{"working send idle 2s", port.Idle, Reached},
		{"working send idle 2s send working idle", port.Idle, Reached},
		{"working send send idle working idle", port.Idle, Pending},
		{"working send blocked working idle", port.Idle, Pending},

		// An answer: the question that it answers no longer counts, and the next does.
		{"working blocked send", port.Idle, Pending},
		{"working blocked send working idle", port.Idle, Reached},
		{"working blocked send idle", port.Idle, Reached},
		{"working blocked send blocked", port.Idle, Blocked},
		{"working blocked send 11s", port.Idle, Blocked},

		// An agent that reports only ends, and a turn that nobody watched.
		{"idle send idle 2s", port.Idle, Reached},
		{"seen:idle send seen:idle", port.Idle, Reached},
		{"idle send seen:idle", port.Idle, Pending},
		{"send seen:idle seen:working seen:idle", port.Idle, Reached},
	} {
		view, now := replay(c.events)
		if got := view.Judge([]port.AgentState{c.until}, now, patience); got != c.want {
			t.Errorf("%q until %s: verdict %d, want %d", c.events, c.until, got, c.want)
		}
	}
}

func TestAnOlderListingYieldsToAReport(t *testing.T) {
	view, now := replay("idle send working")
	if view.Run.RecordListing(port.Agent{State: port.Idle, Seq: 1}, now.Add(-time.Millisecond), true) || view.Run.State != port.Working {
		t.Errorf("the run is %+v", view.Run)
	}
}

func TestWhenAMessageMayGo(t *testing.T) {
	for events, want := range map[string]bool{
		"": false, "11s": true, "idle": true, "send idle": false, "send idle working": true, "idle send": false, "idle send 2s": true,
	} {
		view, now := replay(events)
		view.Run.Launched = true
		if view.ReadyForMessage(now, patience) != want {
			t.Errorf("%q: want %v", events, want)
		}
	}
}
