package list

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/port"
)

// Row is a checkout as list, status and the dashboard show it.
type Row struct {
	project.Report
	// Current is whether the caller is in the checkout's folder or its workspace.
	Current bool `json:"current"`
	GitState
	Hosted
	// Parts are set for an issue over several repositories. The row itself then sums them up.
	Parts []Part `json:"-"`

	project  *project.Project
	checkout *project.Checkout
	// pane shows the agent, or else is the workspace's first.
	pane port.PaneID
	// backend has that pane, and usualName is its spelling of the workspace's name.
	backend   port.Backend
	usualName string
}

// GitState is what git says of a worktree, beyond GitReport.
type GitState struct {
	Changes *Changes      `json:"changes"`
	Commit  *CommitReport `json:"commit"`
	// Base is what ahead, behind and merged refer to.
	Base *string `json:"base"`
	// BaseGuessed is set if nobody has named that base.
	BaseGuessed bool `json:"base_guessed"`
	// Parent is the key of the issue that this one is stacked on.
	Parent *string `json:"parent"`
	// Unpushed counts its own commits that its branch on the remote lacks. It is null without a remote.
	Unpushed *int `json:"unpushed"`
	// Conflicts has that with the base first. Those with other issues are left out of a list.
	Conflicts []Conflict `json:"conflicts"`
	// Problem is why git's answers are missing.
	Problem *fault.Error `json:"problem"`

	git   project.GitReport
	files []git.Change
	head  string
	// references are what head was compared with. One that has moved means ask again.
	references references
	measured   measurement
	inspected  time.Time
	// fingerprint is taken when git was last asked; a new one means ask again.
	fingerprint string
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
func (r Row) ID() string { return r.checkout.Admin }

// Issue is the checkout that the row was made from.
func (r Row) Issue() *project.Checkout { return r.checkout }

// Blocked reports whether the checkout's agent waits for the user.
func (r Row) Blocked() bool { return r.Agent != nil && r.Agent.State == port.Blocked }

// Unseen reports whether the agent has finished a turn that the user has not looked at.
func (r Row) Unseen() bool { return r.Agent != nil && !r.Agent.Seen }

// SetupFailed reports whether a setup hook failed.
func (r Row) SetupFailed() bool { return r.Setup != nil && *r.Setup == hooks.SetupFailed }

// Merged reports whether the branch is known to have landed.
func (r Row) Merged() bool { return r.Git != nil && r.Git.Merged != nil && *r.Git.Merged }

// Head is the worktree's commit. It is empty if there is none, or git could not tell.
func (r Row) Head() string { return r.head }

// Ahead counts the branch's own commits. It is also zero if there is a Problem.
func (r Row) Ahead() int { return r.measured.Ahead }

// Pushed reports whether the branch is known to be on the remote.
func (r Row) Pushed() bool { return r.references.pushed.Commit != "" }

// Finished reports whether the checkout has landed, and nothing has happened in it since.
func (r Row) Finished() bool {
	return r.Merged() && !r.Agent.Busy() && !r.SetupFailed() && (r.Git.Dirty == nil || !*r.Git.Dirty)
}

// Renamed reports whether the workspace has another name than the checkout's usual one.
func (r Row) Renamed() bool { return r.Workspace.Name != r.usualName }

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

// closed reports whether the checkout is known to have no workspace, and no agent at work from elsewhere.
func (r Row) closed() bool {
	return r.Workspace != nil && r.Workspace.Open != nil && !*r.Workspace.Open && !r.Agent.Busy()
}

// sortRows puts first what needs the user, and last what is closed or finished. The rest
// keep their places, so that the dashboard's numbers can be learnt.
func sortRows(rows []Row) {
	rank := func(r Row) int {
		// What iw close has cut short is no news to the user, unlike what a reboot has.
		putAside := r.closed() && !r.checkout.Record.Open
		interrupted := r.Agent != nil && r.Agent.Interrupted
		switch {
		case r.Blocked(), r.Run.Parked():
			return 0
		case r.Unseen(), interrupted && !putAside:
			return 1
		case r.SetupFailed() && !putAside, r.PR.NeedsUser(), r.LacksMember():
			return 2
		case r.Finished():
			return 5
		case r.closed():
			return 4
		}
		return 3
	}
	slices.SortStableFunc(rows, func(a, b Row) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Project, b.Project), CompareKeys(a.issueKey(), b.issueKey()), CompareKeys(a.Key, b.Key))
	})
	groupAttempts(rows)
}

// CompareKeys puts SHOP-9 before SHOP-10.
func CompareKeys(a, b string) int {
	stemA := strings.TrimRight(a, "0123456789")
	stemB := strings.TrimRight(b, "0123456789")
	return cmp.Or(cmp.Compare(stemA, stemB), len(a)-len(b), cmp.Compare(a, b))
}
