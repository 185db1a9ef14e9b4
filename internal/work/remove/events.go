package remove

import (
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/port"
)

// The events of a removal, in the order in which they come.
type (
	// Resuming is a killed removal that is about to be finished.
	Resuming struct{ Key string }
	// Moving is a worktree that is about to go to the trash.
	Moving struct{ Dir string }
	// Moved is a worktree that has left its place.
	Moved struct{}
	// ClosingWorkspace comes before the workspace of a removed worktree closes.
	ClosingWorkspace struct {
		Backend port.Info
		Name    string
	}
	// WorkspaceGone comes once it has closed.
	WorkspaceGone struct{ Backend port.Info }
	// LateFiles were written by the workspace's programs as they ended, and are in the trash too.
	LateFiles struct{ Paths []string }
	// BranchSettled is what has become of the worktree's branch, which was at Tip.
	BranchSettled struct {
		Branch, Tip string
		Deleted     bool
	}
	// FolderLost is a caller whose working folder went with the worktree.
	FolderLost struct{ MainCheckout string }
)

// The events of iw close.
type (
	// AlreadyClosed is an issue that has no open workspace.
	AlreadyClosed struct {
		Key     string
		Backend port.Info
	}
	// Closed is a workspace that has been closed.
	Closed struct {
		Key, Name string
		Backend   port.Info
	}
)

// Deleted is an entry of the trash that has gone for good.
type Deleted struct{ Key, ID string }

// The questions.
type (
	// TrashDespiteWork asks whether to remove a worktree that holds work, or has a busy agent.
	TrashDespiteWork struct {
		Key   string
		Work  []trash.Item
		Purge bool
	}
	// CloseDespiteAgents asks whether to close a workspace. Busy says what its agents are doing.
	CloseDespiteAgents struct {
		Key, Busy string
		Backend   port.Info
	}
	// DeleteDespiteWork asks whether to delete entries of the trash, each of which holds work.
	DeleteDespiteWork struct{ Entries []Trashed }
)

// OnlyAgents reports whether busy agents are the only reason to ask. They come last in Work.
func (q TrashDespiteWork) OnlyAgents() bool { return q.Work[0].Kind == kindAgent }
