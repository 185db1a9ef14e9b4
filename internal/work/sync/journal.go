package sync

import (
	"maps"
	"path/filepath"
	"strings"
	"sync"

	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/store"
)

// standing is the part of a checkout's record that goes with its branch's tip.
type standing struct {
	Base         string `json:"base,omitempty"`
	BaseCommit   string `json:"baseCommit,omitempty"`
	ParentLanded string `json:"parentLanded,omitempty"`
}

func standingOf(record project.Record) standing {
	return standing{Base: record.Base, BaseCommit: record.BaseCommit, ParentLanded: record.ParentLanded}
}

func (s standing) applyTo(record *project.Record) {
	record.Base = s.Base
	record.BaseCommit = s.BaseCommit
	record.ParentLanded = s.ParentLanded
}

// move is a branch going from one tip to another.
type move struct {
	// Run numbers the sync that made it.
	Run    int      `json:"run"`
	From   string   `json:"from"`
	To     string   `json:"to"`
	Before standing `json:"before"`
	After  standing `json:"after"`
	// Undoes is set for the reverse of a sync's move.
	Undoes bool `json:"undoes,omitempty"`
	// Reason goes into the reflog.
	Reason string    `json:"reason"`
	Shift  git.Shift `json:"shift"`
}

// moves is sync.json. Its maps are by branch.
type moves struct {
	// Run numbers the latest sync that has moved anything. It is Open until it ends,
	// so that a killed one and its rerun are undone as one.
	Run  int  `json:"run"`
	Open bool `json:"open,omitempty"`
	// Pending are written before anything moves, and Done are those that can be undone.
	Pending map[string]move `json:"pending"`
	Done    map[string]move `json:"done"`
}

// journal is safe for concurrent use. Whoever writes to it holds the session's lock.
type journal struct {
	file store.File[moves]
	mu   sync.Mutex
	now  moves
}

func openJournal(repo *git.Repo) (*journal, error) {
	j := &journal{file: store.File[moves]{Path: filepath.Join(repo.StateDir(), "sync.json"), Version: 1}}
	stored, _, err := j.file.Read()
	j.now = moves{Run: stored.Run, Open: stored.Open, Pending: map[string]move{}, Done: map[string]move{}}
	maps.Copy(j.now.Pending, stored.Pending)
	maps.Copy(j.now.Done, stored.Done)
	return j, err
}

// pinOf is the ref that keeps a branch's former tip. It has no slash of the branch's, so that a and a/b can both have one.
func pinOf(branch string) string {
	return "refs/iw/sync/" + strings.NewReplacer("%", "%25", "/", "%2F").Replace(branch)
}

func (j *journal) update(change func(*moves)) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	change(&j.now)
	return j.file.Write(j.now)
}

// begin gives a new move the number of this run.
func (j *journal) begin(branch string, m *move) error {
	return j.update(func(all *moves) {
		if m.Run == 0 {
			if !all.Open {
				all.Run++
			}
			all.Open = true
			m.Run = all.Run
		}
		all.Pending[branch] = *m
	})
}

// lastGood is the tip to which an undo after m would return.
func (j *journal) lastGood(branch string, m move) (tip string, before standing) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if earlier := j.now.Done[branch]; earlier.Run == m.Run && earlier.To == m.From {
		return earlier.From, earlier.Before
	}
	return m.From, m.Before
}

func (j *journal) complete(branch string, m move) error {
	m.From, m.Before = j.lastGood(branch, m)
	return j.update(func(all *moves) {
		delete(all.Pending, branch)
		delete(all.Done, branch)
		if !m.Undoes {
			all.Done[branch] = m
		}
	})
}

func (j *journal) abandon(branch string) error {
	return j.update(func(all *moves) { delete(all.Pending, branch) })
}

func (j *journal) forget(branch string) error {
	return j.update(func(all *moves) { delete(all.Done, branch) })
}

func (j *journal) closeRun() error {
	if !j.now.Open {
		return nil
	}
	return j.update(func(all *moves) { all.Open = false })
}
