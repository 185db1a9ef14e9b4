package work

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/port"
)

// Row is an issue as list, status and the dashboard show it.
type Row struct {
	Report
	// Current is whether the caller is in the issue's folder or its workspace.
	Current bool `json:"current"`
	Checkout

	project *Project
	issue   *Issue
	// pane shows the agent, or else is the workspace's first.
	pane port.PaneID
}

// Checkout is what git says of a worktree, beyond GitReport.
type Checkout struct {
	Changes *Changes      `json:"changes"`
	Commit  *CommitReport `json:"commit"`
	// Base is what ahead, behind and merged refer to.
	Base *string `json:"base"`
	// Problem is why git's answers are missing.
	Problem *fault.Error `json:"problem"`

	git   GitReport
	files []git.Change
	head  string
	// bases are those of basesOf, as they were then.
	bases     []base
	inspected time.Time
	// signs are those of change, as they were then.
	signs string
}

// Changes counts files. One can be both staged and modified.
type Changes struct {
	Staged     int `json:"staged"`
	Modified   int `json:"modified"`
	Untracked  int `json:"untracked"`
	Conflicted int `json:"conflicted"`
	// Operation is a rebase, merge or the like in progress.
	Operation *string `json:"operation"`
}

// CommitReport is a worktree's HEAD.
type CommitReport struct {
	ID      string    `json:"id"`
	Subject string    `json:"subject"`
	Time    time.Time `json:"time"`
}

// ID tells a row from every other, also across repositories and refreshes.
func (r Row) ID() string { return r.issue.Admin }

// Blocked reports whether the issue's agent waits for the user.
func (r Row) Blocked() bool { return r.Agent != nil && r.Agent.State == port.Blocked }

// SetupFailed reports whether a setup hook failed.
func (r Row) SetupFailed() bool { return r.Setup != nil && *r.Setup == hooks.SetupFailed }

// Merged reports whether the branch is known to have landed.
func (r Row) Merged() bool { return r.Git != nil && r.Git.Merged != nil && *r.Git.Merged }

// Finished reports whether the issue has landed, and nothing has happened in it since.
func (r Row) Finished() bool {
	return r.Merged() && !r.Agent.Busy() && !r.SetupFailed() && (r.Git.Dirty == nil || !*r.Git.Dirty)
}

// Renamed reports whether the workspace has another name than the issue's usual one.
func (r Row) Renamed() bool { return r.Workspace.Name != r.issue.Ref.Name }

func countChanges(files []git.Change, operation string) *Changes {
	var c Changes
	if operation != "" {
		c.Operation = &operation
	}
	for _, file := range files {
		switch {
		case file.Conflicted:
			c.Conflicted++
		case file.Code == git.Untracked:
			c.Untracked++
		default:
			if file.Code[0] != ' ' {
				c.Staged++
			}
			if file.Code[1] != ' ' {
				c.Modified++
			}
		}
	}
	return &c
}

// sortRows puts first what needs the user, and last what is finished. The rest
// keep their places, so that the dashboard's numbers can be learnt.
func sortRows(rows []Row) {
	rank := func(r Row) int {
		return slices.Index([]bool{r.Blocked(), r.SetupFailed(), !r.Finished(), true}, true)
	}
	slices.SortStableFunc(rows, func(a, b Row) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Project, b.Project), compareKeys(a.Key, b.Key))
	})
}

// compareKeys puts SHOP-9 before SHOP-10.
func compareKeys(a, b string) int {
	stemA, stemB := strings.TrimRight(a, "0123456789"), strings.TrimRight(b, "0123456789")
	return cmp.Or(cmp.Compare(stemA, stemB), len(a)-len(b), cmp.Compare(a, b))
}
