package talk

import "testing"

func TestATurnStaysSeenIfReadWasTheFirstToSeeItEnd(t *testing.T) {
	d := newDesk(t)
	d.launch("robot", "p")
	d.backend.working = true
	workspace, err := d.p.WorkspaceIfOpen(t.Context(), d.issue)
	d.must(err)
	_, err = d.issue.AgentDir().Save(t.Context(), d.issue.Agents(workspace)[0])
	d.must(err)

	d.backend.working = false
	for _, seenBefore := range []bool{false, true} {
		screen, err := Read(t.Context(), d.p, d.issue, ReadRequest{Lines: 10})
		d.must(err)
		if screen.Agent.Seen != seenBefore {
			t.Errorf("seen is not %v: %+v", seenBefore, screen.Agent)
		}
	}
}
