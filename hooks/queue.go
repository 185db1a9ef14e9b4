package hooks

import (
	"bytes"
	"context"
	"crypto/rand"
	"os"
	"slices"
	"strings"

	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/store"
)

// queueVersion is 2 since a launcher that reads version 1 would run the first
// action, and drop the others.
const queueVersion = 2

// queue is the actions that have not started, oldest first.
type queue struct {
	Actions []storedAction `json:"actions"`
	// Runner is the launcher that runs an earlier action, and goes on to these.
	Runner proc.ID `json:"runner,omitzero"`
}

// storedQueue also reads version 1, which is the fields of one action.
type storedQueue struct {
	queue
	storedAction
}

// actionQueue is a state folder's stored queue.
type actionQueue struct{ stateDir StateDir }

func (s StateDir) actions() actionQueue { return actionQueue{stateDir: s} }

func (a actionQueue) file() store.File[queue] {
	return store.File[queue]{Path: a.stateDir.path("action.json"), Version: queueVersion}
}

func (a actionQueue) read() (queue, error) {
	stored, _, err := store.File[storedQueue]{Path: a.file().Path, Version: queueVersion}.Read()
	if stored.Command != "" {
		stored.Actions = []storedAction{stored.storedAction}
	}
	return stored.queue, err
}

// update needs the lock for MainSlot.
func (a actionQueue) update(change func(*queue) error) error {
	q, err := a.read()
	if err != nil {
		return err
	}
	if err := change(&q); err != nil {
		return err
	}
	if len(q.Actions) == 0 {
		return a.file().Remove()
	}
	return a.file().Write(q)
}

// Position is where an action stands among those that wait.
type Position int

const (
	// First has no action before it.
	First Position = iota
	// Behind starts when the actions before it have ended.
	Behind
	// Joined gave its prompt to the same agent, which was waiting with another.
	Joined
	// Repeated was waiting already, and runs once.
	Repeated
)

// Enqueue stores the action after those that are waiting. If a launcher is at
// work that will come to it, taken is true; otherwise the caller posts a job in
// MainSlot.
func (s StateDir) Enqueue(ctx context.Context, action Action) (at Position, taken bool, err error) {
	err = s.locked(ctx, MainSlot, func() error {
		return s.actions().update(func(q *queue) error {
			taken = s.Setup().State == SetupRunning || q.Runner.Alive()
			var err error
			at, err = s.actions().add(q, action)
			return err
		})
	})
	return at, taken, err
}

// Queued reports whether an action is waiting for setup or for a launcher. One that
// only waits for an earlier action to end does not count.
func (s StateDir) Queued() bool {
	q, err := s.actions().read()
	return err != nil || (len(q.Actions) > 0 && !q.Runner.Alive())
}

// PromptWaits reports whether an action that has not started has a prompt.
func (s StateDir) PromptWaits() bool {
	q, _ := s.actions().read()
	return slices.ContainsFunc(q.Actions, func(a storedAction) bool { return a.PromptFile != "" })
}

func (a actionQueue) add(q *queue, action Action) (Position, error) {
	at := First
	if n := len(q.Actions) - 1; n >= 0 {
		last, err := q.Actions[n].load()
		if err != nil {
			return at, err
		}
		if action, at = follow(last, action); at != Behind {
			q.Actions = q.Actions[:n]
		}
	}
	stored := storedAction{Action: action}
	if action.Prompt != nil {
		stored.PromptFile = a.stateDir.path("prompts", strings.ToLower(rand.Text()[:8])+".txt")
		if err := store.WriteAtomic(stored.PromptFile, action.Prompt, 0o600); err != nil {
			return at, err
		}
	}
	q.Actions = append(q.Actions, stored)
	return at, nil
}

// follow decides whether next waits behind last, or is merged with it. Unless the position is Behind, the returned
// action replaces both. Two prompts for one agent are joined, because an agent keeps running after its first
// prompt, so an action that waited for it to end would never start.
func follow(last, next Action) (Action, Position) {
	sameAgent := next.Agent != "" && next.Agent == last.Agent
	sameCommand := next.Command == last.Command
	switch {
	case !sameAgent && !sameCommand:
		return next, Behind
	case bytes.Equal(next.Prompt, last.Prompt):
		return next, Repeated
	case next.Agent == "":
		return next, Behind
	case len(next.Prompt) == 0:
		return last, Repeated
	case len(last.Prompt) == 0:
		return next, First
	}
	joined := next
	joined.Prompt = slices.Concat(last.Prompt, []byte("\n\n"), next.Prompt)
	if joined.Check() != nil {
		return next, Behind
	}
	return joined, Joined
}

// take removes the oldest action from the queue, for this process to run. If more is true, the caller must call it
// again for the others. It needs the lock for MainSlot.
func (a actionQueue) take() (action *storedAction, more bool, err error) {
	self, _ := proc.Identify(os.Getpid())
	err = a.update(func(q *queue) error {
		if len(q.Actions) == 0 || (q.Runner != self && q.Runner.Alive()) {
			return nil
		}
		action = &q.Actions[0]
		q.Actions = q.Actions[1:]
		q.Runner = self
		more = len(q.Actions) > 0
		return nil
	})
	return action, more, err
}

// putBack returns an action that could not be started to the head of the queue.
func (a actionQueue) putBack(ctx context.Context, action storedAction) error {
	return a.stateDir.locked(ctx, MainSlot, func() error {
		return a.update(func(q *queue) error {
			q.Actions = slices.Insert(q.Actions, 0, action)
			q.Runner = proc.ID{}
			return nil
		})
	})
}
