// Package agent knows coding agents: how one is launched and made to report, which
// ones run in a worktree, what state each is in, and when a turn is over.
package agent

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/store"
	"github.com/iterative-works/iw/port"
)

// Run is one agent in one pane: what the backend cannot tell about it.
type Run struct {
	Pane port.PaneID `json:"pane"`
	// Name is the value of --agent, if it had one.
	Name string `json:"name,omitempty"`
	// Kind is empty for an action that has not shown itself to be an agent.
	Kind string `json:"kind,omitempty"`
	// Owner lives for as long as the agent does, and Terminal as its pane.
	Owner    proc.ID   `json:"owner"`
	Terminal proc.ID   `json:"terminal"`
	Started  time.Time `json:"started"`
	// Launched is set when iw started it, and Quit when that ended in a terminal
	// that was still there.
	Launched bool `json:"launched,omitempty"`
	Quit     bool `json:"quit,omitempty"`
	// AtPrompt is set for a state that was reported with only a shell in the pane.
	AtPrompt bool `json:"atPrompt,omitempty"`
	// Reported is set while the backend holds a state that iw gave it.
	Reported bool `json:"reported,omitempty"`

	// Followed is set when the process that supervises it reads its screen, and
	// Recognised once it is known to be one whose screen iw can read.
	Followed   bool `json:"followed,omitempty"`
	Recognised bool `json:"recognised,omitempty"`

	// State is the latest known state, and Learnt is when iw learnt it. Seq is the
	// backend's number for it, or zero if it has another source.
	State  port.AgentState `json:"state"`
	Seq    uint64          `json:"seq,omitempty"`
	Since  time.Time       `json:"since,omitzero"`
	Learnt time.Time       `json:"heard,omitzero"`
	Turn   Turn            `json:"turn,omitzero"`
	// Report is the agent's own latest word, until its screen shows it ready.
	Report port.AgentState `json:"report,omitempty"`
	// Finished is when its latest turn ended.
	Finished time.Time `json:"finished,omitzero"`

	// Globs match the transcripts of its kind, in its own environment, and Transcript
	// is that of its conversation.
	Globs      []string `json:"globs,omitempty"`
	Transcript string   `json:"transcript,omitempty"`
}

// Record is a worktree's runs, oldest first, and at most one for a pane.
type Record struct {
	Runs []Run `json:"runs"`
	// Looked is when the user last looked at a finished turn.
	Looked time.Time `json:"looked,omitzero"`
}

// In is the pane's run, or nil.
func (r *Record) In(pane port.PaneID) *Run {
	if n := slices.IndexFunc(r.Runs, func(run Run) bool { return run.Pane == pane }); n >= 0 {
		return &r.Runs[n]
	}
	return nil
}

// Of is the run that has this owner, or nil.
func (r *Record) Of(owner proc.ID) *Run {
	if n := slices.IndexFunc(r.Runs, func(run Run) bool { return run.Owner == owner }); n >= 0 {
		return &r.Runs[n]
	}
	return nil
}

// Begin adds a run, and forgets those that are over.
func (r *Record) Begin(run Run) *Run {
	r.Runs = append(slices.DeleteFunc(r.Runs, func(old Run) bool {
		return old.Pane == run.Pane || !old.Owner.Alive()
	}), run)
	return &r.Runs[len(r.Runs)-1]
}

// Interrupted reports whether iw launched the agent, and its terminal vanished under it.
func (r Run) Interrupted() bool {
	return r.Launched && r.Kind != "" && !r.Quit && !r.Owner.Alive() && !r.Terminal.Alive()
}

// StateDir is the folder that holds a worktree's Record.
type StateDir string

// ErrGone is a change to the record of a worktree that has been removed.
var ErrGone = errors.New("the worktree has been removed")

func (s StateDir) file() store.File[Record] {
	return store.File[Record]{Path: filepath.Join(string(s), "agents.json"), Version: 1}
}

// Read takes no lock.
func (s StateDir) Read() (Record, error) {
	r, _, err := s.file().Read()
	return r, err
}

// Update changes the record under its lock. It refuses a worktree that went to
// the trash, whose folder a write would bring back.
func (s StateDir) Update(ctx context.Context, change func(*Record) error) error {
	if !s.exists() {
		return ErrGone
	}
	return s.file().Update(ctx, func(r *Record) error {
		if err := change(r); err != nil || s.exists() {
			return err
		}
		return ErrGone
	})
}

// MarkSeen notes that the user has looked at the worktree's agents. It is a
// courtesy, so a failure is dropped.
func (s StateDir) MarkSeen(ctx context.Context) {
	_ = s.Update(ctx, func(r *Record) error {
		r.Looked = time.Now()
		return nil
	})
}

// LockInput lets only the caller type to the worktree's agents, so that two messages cannot mix.
func (s StateDir) LockInput(ctx context.Context) (*store.Lock, error) {
	if !s.exists() {
		return nil, ErrGone
	}
	return store.Acquire(ctx, filepath.Join(string(s), "agents.input.lock"))
}

func (s StateDir) exists() bool { return paths.Exists(filepath.Join(filepath.Dir(string(s)), "HEAD")) }
