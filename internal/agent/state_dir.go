package agent

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/iterative-works/iw/internal/agent/transcript"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/store"
	"github.com/iterative-works/iw/port"
)

// StateDir is the folder that holds a worktree's Record. Its methods are the only way to change that.
type StateDir string

// ErrGone is a change to the record of a worktree that has been removed.
var ErrGone = errors.New("the worktree has been removed")

// Transition is a run before and after a write to its record. Both are zero if the record lacks the run.
type Transition struct{ Before, After Run }

func (d StateDir) file() store.File[Record] {
	return store.File[Record]{Path: filepath.Join(string(d), "agents.json"), Version: 2}
}

// Read takes no lock.
func (d StateDir) Read() (Record, error) {
	r, _, err := d.file().Read()
	return r, err
}

// Written is when the record last changed, or zero if there is none. It is far cheaper than Read.
func (d StateDir) Written() time.Time {
	info, err := os.Stat(d.file().Path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// Add records a run, after the given events have happened at its start. If its owner
// has a run already, that stays.
func (d StateDir) Add(ctx context.Context, run Run, events ...Event) error {
	for _, event := range events {
		run.State = Apply(run.State, event, run.Started)
	}
	return d.update(ctx, func(r *Record) error {
		r.ensure(run)
		return nil
	})
}

// Note applies an event to the run that has this owner.
func (d StateDir) Note(ctx context.Context, owner proc.ID, event Event) (change Transition, err error) {
	err = d.update(ctx, func(r *Record) error {
		change = r.Of(owner).apply(event, time.Now())
		return nil
	})
	return change, err
}

// Forget keeps a run that was cut off from being resumed by iw open --all.
func (d StateDir) Forget(ctx context.Context, owner proc.ID) error {
	_, err := d.Note(ctx, owner, Exited{Crashed: true})
	return err
}

// Report records a state that an agent reports, and its kind unless that is empty. It
// adds the run if need be. It calls publish with the run's kind under the record's lock,
// so that the backend and the record get reports in the same order.
func (d StateDir) Report(ctx context.Context, run Run, kind string, state port.AgentState, publish func(kind string) error) (change Transition, err error) {
	err = d.update(ctx, func(r *Record) error {
		stored := r.ensure(run)
		// An agent that is known by its screen may run one of another kind as a tool.
		if !stored.Recognised {
			stored.Kind = cmp.Or(kind, stored.Kind, "agent")
		}
		if err := publish(stored.Kind); err != nil {
			return err
		}
		change = stored.apply(Reported{state}, time.Now())
		return nil
	})
	return change, err
}

// Save records what the observation of a view has shown, if that is anything new.
func (d StateDir) Save(ctx context.Context, v View) (change Transition, err error) {
	if !v.unsaved {
		return Transition{}, nil
	}
	o := v.Observation
	err = d.update(ctx, func(r *Record) error {
		run := r.Of(v.Run.Owner)
		if run == nil && o.Unrecorded != nil {
			run = r.ensure(*o.Unrecorded)
		}
		change = run.apply(o, v.observed)
		if path := o.Conversation.Path; path != "" {
			if r.Tallies == nil {
				r.Tallies = map[string]transcript.Tally{}
			}
			r.Tallies[path] = o.Conversation.Tally
		}
		return nil
	})
	return change, err
}

// MarkSeen notes that the user has looked at the worktree's agents. It is a
// courtesy, so a failure is dropped. It first saves the views that the user has seen: if
// a turn's end were recorded only later, the turn would count as unseen again.
func (d StateDir) MarkSeen(ctx context.Context, seen ...View) {
	for _, view := range seen {
		_, _ = d.Save(ctx, view)
	}
	_ = d.update(ctx, func(r *Record) error {
		r.Looked = time.Now()
		return nil
	})
}

// LockInput lets only the caller type to the worktree's agents, so that two messages cannot mix.
func (d StateDir) LockInput(ctx context.Context) (*store.Lock, error) {
	if !d.exists() {
		return nil, ErrGone
	}
	return store.Acquire(ctx, filepath.Join(string(d), "agents.input.lock"))
}

// update changes the record under its lock. It refuses a worktree that went to
// the trash, whose folder a write would bring back.
func (d StateDir) update(ctx context.Context, change func(*Record) error) error {
	if !d.exists() {
		return ErrGone
	}
	return d.file().Update(ctx, func(r *Record) error {
		if err := change(r); err != nil || d.exists() {
			return err
		}
		return ErrGone
	})
}

func (d StateDir) exists() bool {
	return d != "" && paths.Exists(filepath.Join(filepath.Dir(string(d)), "HEAD"))
}

// ensure gives the stored run that has the same owner, or else adds this one.
func (r *Record) ensure(run Run) *Run {
	if stored := r.Of(run.Owner); stored != nil {
		stored.Pane = run.Pane // a pane that was moved has a new id
		return stored
	}
	return r.add(run, proc.ID.Alive)
}

// apply does nothing to a nil run. An observation also tells the run's kind and transcript.
func (r *Run) apply(event Event, now time.Time) Transition {
	if r == nil {
		return Transition{}
	}
	before := *r
	r.State = Apply(r.State, event, now)
	if o, observed := event.(Observation); observed {
		r.Kind = cmp.Or(r.Kind, o.Kind)
		r.Transcript = cmp.Or(o.Conversation.Path, r.Transcript)
	}
	return Transition{Before: before, After: *r}
}
