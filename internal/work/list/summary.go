package list

import (
	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/agent"
	"github.com/iterative-works/iw/internal/backlog"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/port"
)

// Summary counts the issues that are not quiet. Each counts once.
type Summary struct {
	Blocked int `json:"blocked"`
	Parked  int `json:"parked"`
	// Failed are those whose setup has failed, or whose agent was cut off in the middle of a turn.
	Failed  int `json:"failed"`
	Ready   int `json:"ready"`
	New     int `json:"new"`
	Working int `json:"working"`
	// Unknown are those whose record cannot be read.
	Unknown int `json:"unknown"`
}

// Add counts the issues of the repository that has this common git folder. A status line calls
// it every second, so it reads only what iw has recorded, and asks neither git nor a backend.
func (s *Summary) Add(common string) {
	for _, admin := range git.AdminFolders(common) {
		s.count(recordedOf(common, &project.Checkout{Worktree: git.Worktree{Admin: admin}}))
	}
}

// recorded is what iw's own files say of one issue.
type recorded struct {
	unreadable bool
	// agent is the most urgent one, and zero if there has been none.
	agent agent.View
	// failed is set for a failure of setup or an interrupted turn, unless the user has put that aside with iw close.
	failed bool
	// stage is empty unless iw run has taken the issue up, and underRun is set while that is at work on it.
	stage    backlog.Stage
	underRun bool
}

func recordedOf(common string, c *project.Checkout) recorded {
	record, agentsErr := c.AgentDir().Read()
	progress, _, progressErr := c.Progress().Read()
	issue := recorded{
		unreadable: agentsErr != nil || progressErr != nil,
		stage:      progress.Stage,
		underRun:   project.UnderRun(common, c.Worktree, progress),
	}
	if views := record.Followed(agent.Host()); len(views) > 0 {
		issue.agent = agent.MostUrgent(views)
	}
	if issue.agent.Interrupted || c.Hooks().Setup().State == hooks.SetupFailed {
		paneIsOpen := issue.agent.Run != nil && issue.agent.Run.Terminal.Alive()
		issue.failed = paneIsOpen || project.LeftOpen(c.Worktree)
	}
	return issue
}

func (s *Summary) count(issue recorded) {
	switch {
	case issue.unreadable:
		s.Unknown++
	case issue.agent.State == port.Blocked:
		s.Blocked++
	case issue.agent.State == port.Working:
		s.Working++
	case issue.stage == backlog.Parked:
		s.Parked++
	case issue.stage == backlog.Ready:
		s.Ready++
	case issue.underRun:
		s.Working++
	case issue.failed:
		s.Failed++
	case issue.agent.Unseen:
		s.New++
	}
}
