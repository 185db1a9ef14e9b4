package sync

import (
	"cmp"
	"context"
	"path/filepath"
	"sync"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/store"
)

// baseRecord is the part of a checkout's record that goes with its branch's tip.
type baseRecord struct {
	Base         string `json:"base,omitempty"`
	BaseCommit   string `json:"baseCommit,omitempty"`
	ParentLanded string `json:"parentLanded,omitempty"`
}

func baseRecordOf(record project.Record) baseRecord {
	return baseRecord{Base: record.Base, BaseCommit: record.BaseCommit, ParentLanded: record.ParentLanded}
}

func (b baseRecord) applyTo(record *project.Record) {
	record.Base = b.Base
	record.BaseCommit = b.BaseCommit
	record.ParentLanded = b.ParentLanded
}

// move is a branch going from one tip to another.
type move struct {
	// Run numbers the run that made it.
	Run    int    `json:"run"`
	Branch string `json:"branch"`
	// Onto is the name of the base.
	Onto   string     `json:"onto,omitempty"`
	From   string     `json:"from"`
	To     string     `json:"to"`
	Before baseRecord `json:"before"`
	After  baseRecord `json:"after"`
	// Undoes is set for the reverse of a sync's move.
	Undoes bool `json:"undoes,omitempty"`
	// Reason goes into the reflog.
	Reason   string       `json:"reason"`
	Contents git.Contents `json:"shift"`
	// Backup names the folder that keeps what an undo needs from git gc. It is empty for a move of an older iw.
	Backup string `json:"backup,omitempty"`
}

func (m *move) backup(repo *git.Repo, issue *project.Checkout) git.Backup {
	if m.Backup == "" {
		return repo.SyncBackup(issue.Worktree)
	}
	return repo.BackupAt(filepath.Join(issue.StateDir(), filepath.Base(m.Backup)), issue.Branch)
}

// history is a worktree's own sync.json, so it follows a renamed branch and goes to the trash with it.
type history struct {
	// Pending is written before anything moves, and Done can be undone.
	Pending *move `json:"pending,omitempty"`
	Done    *move `json:"done,omitempty"`
}

func historyFile(issue *project.Checkout) store.File[history] {
	return store.File[history]{Path: filepath.Join(issue.StateDir(), "sync.json"), Version: 1}
}

func (r *Run) historyOf(issue *project.Checkout) (history, error) {
	stored, found, err := historyFile(issue).Read()
	if !found && err == nil {
		return r.counter.older[issue.Admin], nil
	}
	return stored, err
}

// runs is the repository's sync.json.
type runs struct {
	// Run numbers the latest run that has moved anything. It is Open until it ends,
	// so that a killed one and its rerun are undone as one.
	Run  int  `json:"run"`
	Open bool `json:"open,omitempty"`
	// Elsewhere are the worktrees of other repositories that it has moved, as parts of this one's issues.
	Elsewhere []string `json:"elsewhere,omitempty"`
	// Pending and Done are by branch. Only an older iw adds to them.
	Pending map[string]*move `json:"pending,omitempty"`
	Done    map[string]*move `json:"done,omitempty"`
}

func runsFile(p *project.Project) store.File[runs] {
	return store.File[runs]{Path: filepath.Join(p.Repo.StateDir(), "sync.json"), Version: 1}
}

// counter numbers the runs. It is safe for concurrent use.
type counter struct {
	file store.File[runs]
	mu   sync.Mutex
	now  runs
	// older has, by admin folder, what an older iw has left in the file.
	older map[string]history
}

func openCounter(ctx context.Context, p *project.Project) (c *counter, err error) {
	c = &counter{file: runsFile(p)}
	if c.now, _, err = c.file.Read(); err != nil {
		return nil, err
	}
	return c, c.migrate(ctx, p)
}

// current is the number of this run, which begins with its first move.
func (c *counter) current() (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.now.Open {
		return c.now.Run, nil
	}
	next := c.now
	next.Run++
	next.Open = true
	next.Elsewhere = nil
	if err := c.file.Write(next); err != nil {
		return 0, err
	}
	c.now = next
	return next.Run, nil
}

// NoteElsewhere makes the move of a worktree in another repository part of this run. Call it between syncs.
func (r *Run) NoteElsewhere(dir string) error {
	if _, err := r.counter.current(); err != nil {
		return err
	}
	r.counter.now.Elsewhere = append(r.counter.now.Elsewhere, dir)
	return r.counter.file.Write(r.counter.now)
}

// MovedElsewhere are the folders that the project's last run has noted.
func MovedElsewhere(p *project.Project) []string {
	last, _, _ := runsFile(p).Read() // Begin tells of a failure
	return last.Elsewhere
}

func (c *counter) closeRun() error {
	if !c.now.Open {
		return nil
	}
	c.now.Open = false
	return c.file.Write(c.now)
}

// runOf is the number of the last run that has worked on the worktree, or zero.
func (h history) runOf() int { return cmp.Or(h.Pending, h.Done, &move{}).Run }
