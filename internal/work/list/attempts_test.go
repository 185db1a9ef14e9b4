package list

import (
	"slices"
	"testing"

	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/port"
)

func TestAttemptsStayTogetherWhereTheMostUrgentOneSorts(t *testing.T) {
	blocked := &project.AgentReport{State: port.Blocked}
	rows := []Row{
		{Report: project.Report{Key: "IW-10-codex", AttemptAt: "IW-10"}},
		{Report: project.Report{Key: "IW-11"}},
		{Report: project.Report{Key: "IW-12-claude", AttemptAt: "IW-12"}},
		{Report: project.Report{Key: "IW-12-codex", AttemptAt: "IW-12", Agent: blocked}},
		{Report: project.Report{Key: "IW-9"}},
		{Report: project.Report{Key: "IW-10-claude", AttemptAt: "IW-10"}},
	}
	sortRows(rows)
	var got []string
	for _, row := range rows {
		got = append(got, row.Key)
	}
	if want := []string{"IW-12-codex", "IW-12-claude", "IW-9", "IW-10-claude", "IW-10-codex", "IW-11"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
