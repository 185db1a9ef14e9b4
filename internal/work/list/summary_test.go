package list

import (
	"testing"

	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/backlog"
	"github.com/iterative-works/iw/port"
)

func TestAnIssueCountsOnceForWhatMattersMost(t *testing.T) {
	t.Parallel()
	unseen := agent.View{State: port.Idle, Unseen: true}
	for _, c := range []struct {
		issue recorded
		want  Summary
	}{
		{recorded{}, Summary{}},
		{recorded{agent: agent.View{State: port.Idle}}, Summary{}},
		{recorded{agent: unseen}, Summary{New: 1}},
		{recorded{agent: agent.View{State: port.Blocked}, stage: backlog.Parked}, Summary{Blocked: 1}},
		{recorded{agent: agent.View{State: port.Working}, stage: backlog.Parked}, Summary{Working: 1}},
		{recorded{agent: unseen, stage: backlog.Parked}, Summary{Parked: 1}},
		{recorded{agent: unseen, stage: backlog.Ready, underRun: true}, Summary{Ready: 1}},
		{recorded{agent: unseen, stage: backlog.Checking, underRun: true}, Summary{Working: 1}},
		{recorded{agent: unseen, stage: backlog.Working}, Summary{New: 1}}, // the run was stopped
		{recorded{agent: unseen, failed: true}, Summary{Failed: 1}},
		{recorded{unreadable: true}, Summary{Unknown: 1}},
	} {
		var got Summary
		if got.count(c.issue); got != c.want {
			t.Errorf("%+v counts as %+v, want %+v", c.issue, got, c.want)
		}
	}
}
