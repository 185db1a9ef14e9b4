package project

import (
	"path/filepath"

	"github.com/iterative-works/iw/hooks"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/landed"
	"github.com/iterative-works/iw/internal/store"
	"github.com/iterative-works/iw/port"
)

// Checkout is a worktree under its key. No two of a project share a key.
type Checkout struct {
	Key string
	git.Worktree
	// Ref names its workspace.
	Ref port.Ref
	// IsMain is set for the main checkout, which only an exact name finds.
	IsMain bool

	Record Record
	// RecordErr is why the record could not be read.
	RecordErr error
	// MovedFrom is where git believes the worktree to be, after it or the repository was
	// moved without git. It may equal Dir.
	MovedFrom string
	// lookalike is a folder that may be this worktree, if it is Missing.
	lookalike string

	// backend is where its workspace was last found, or nil.
	backend port.Backend
	// observed is what was then seen of its agents.
	observed observedAgents
}

// Record is what git cannot tell about a worktree.
type Record struct {
	Key string `json:"key,omitempty"`
	// MadeByStart is set when iw start made the worktree.
	MadeByStart bool `json:"made,omitempty"`
	// Adopted is set once a worktree that iw did not make has been given the copied files.
	Adopted bool `json:"adopted,omitempty"`
	// Title is that of iw start --title.
	Title string `json:"title,omitempty"`
	// FormerNames are oldest first. Renaming is nil unless a rename is under way, or was killed.
	FormerNames []FormerName `json:"formerNames,omitempty"`
	Renaming    *Renaming    `json:"renaming,omitempty"`
	// Base is the full name of the ref that the branch started from, if it had
	// one, and BaseCommit is where that was.
	Base       string `json:"base,omitempty"`
	BaseCommit string `json:"baseCommit,omitempty"`
	// ParentLanded is a commit of Base that holds the work of the issue on which
	// this one was stacked. The branch still has that work, up to BaseCommit.
	ParentLanded string `json:"parentLanded,omitempty"`
	// Superseded is the commit of the remote's copy of the branch that the branch
	// held until iw sync rewrote it. A push may replace that commit.
	Superseded string `json:"superseded,omitempty"`
	// AttemptAt is the key, if this is one of several attempts at it.
	AttemptAt string `json:"attemptAt,omitempty"`
	// Members are set for the lead of an issue over several repositories, and Lead for each of those.
	Members []Tie `json:"members,omitempty"`
	Lead    *Tie  `json:"lead,omitempty"`
	// Untrusted marks a pull request for which the user has not agreed to run anything.
	Untrusted bool `json:"stranger,omitempty"`
	// Open is whether iw open --all brings the workspace back.
	Open bool `json:"open,omitempty"`
	// Servers are the servers on which iw has opened a workspace for it, and not closed it.
	Servers []port.Server `json:"places,omitempty"`
	// OpenedPanes were opened on demand. ClosedPanes were closed though they are automatic.
	OpenedPanes []string `json:"panes,omitempty"`
	ClosedPanes []string `json:"shut,omitempty"`
}

func recordFile(w git.Worktree) store.File[Record] {
	return store.File[Record]{Path: filepath.Join(w.StateDir(), "issue.json"), Version: 1}
}

// LeftOpen is Record.Open, for a caller that has no project.
func LeftOpen(w git.Worktree) bool {
	record, _, _ := recordFile(w).Read()
	return record.Open
}

// CheckoutOf is a linked worktree with its record, under the given key.
func (p *Project) CheckoutOf(key string, w git.Worktree) *Checkout {
	c := &Checkout{Key: key, Worktree: w, Ref: p.Ref(key, w.Dir)}
	c.Record, _, c.RecordErr = recordFile(w).Read()
	return c
}

// Amend changes the checkout's record. The caller holds the key's lock.
func (c *Checkout) Amend(change func(*Record)) error {
	file := recordFile(c.Worktree)
	record, _, err := file.Read()
	if err != nil {
		return err
	}
	record.Key = c.Key
	change(&record)
	c.Record = record
	return file.Write(record)
}

// Hooks is where the checkout's jobs and setup state are kept.
func (c *Checkout) Hooks() hooks.StateDir { return hooks.StateDir(c.StateDir()) }

// BranchAt describes the checkout's branch, whose HEAD is tip, to package landed.
func (c *Checkout) BranchAt(tip string) landed.Branch {
	return landed.Branch{Name: c.Branch, Tip: tip, Start: c.Record.BaseCommit}
}
