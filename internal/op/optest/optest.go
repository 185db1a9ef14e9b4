// Package optest is an operation's caller in memory.
package optest

import (
	"context"
	"io"
	"strings"
	"sync"

	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/ui"
)

// User gives prepared answers, and keeps every event and question.
type User struct {
	// Present makes the caller interactive.
	Present bool
	// Answers are given in order, and "y" is a yes. After the last there is ui.ErrNoAnswer.
	Answers []string
	// OnAsk, if set, is what the user does before each answer.
	OnAsk     func()
	Questions []op.Question

	mu     sync.Mutex
	events []event.Event
}

// Caller is this user as an operation sees them.
func (u *User) Caller() *op.Caller {
	return &op.Caller{Asker: u, Emit: u.record, Progress: io.Discard}
}

func (u *User) record(e event.Event) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.events = append(u.events, e)
}

// Events are those of type E that the user has been told, in order. With event.Event it gives all.
func Events[E any](u *User) []E {
	u.mu.Lock()
	defer u.mu.Unlock()
	var found []E
	for _, e := range u.events {
		if wanted, ok := e.(E); ok {
			found = append(found, wanted)
		}
	}
	return found
}

// Warnings are the messages of all warnings, a line for each.
func (u *User) Warnings() string {
	var text strings.Builder
	for _, w := range Events[event.Warning](u) {
		text.WriteString(w.Message + "\n")
	}
	return text.String()
}

// Interactive implements op.Asker.
func (u *User) Interactive() bool { return u.Present }

// Ask implements op.Asker.
func (u *User) Ask(_ context.Context, q op.Question) (string, error) {
	u.Questions = append(u.Questions, q)
	if u.OnAsk != nil {
		u.OnAsk()
	}
	if len(u.Answers) == 0 {
		return "", ui.ErrNoAnswer
	}
	answer := u.Answers[0]
	u.Answers = u.Answers[1:]
	return answer, nil
}

// Confirm implements op.Asker.
func (u *User) Confirm(ctx context.Context, q op.Question) (bool, error) {
	answer, err := u.Ask(ctx, q)
	return answer == "y", err
}
