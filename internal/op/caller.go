// Package op is what an operation knows of its caller: where its events go, who
// answers its questions, and which streams the programs that it runs may use.
package op

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/plan"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/port"
)

// Question is a value of a type that the operation declares beside its events.
type Question any

// InRepo is a question about one of the repositories of an issue that has several.
type InRepo struct {
	Repo     string
	Question Question
}

// Asker gets the user's answers. Where nobody answers, it fails with ui.ErrNoAnswer.
type Asker interface {
	// Ask gives a line of text, and Confirm a yes or a no.
	Ask(ctx context.Context, q Question) (string, error)
	Confirm(ctx context.Context, q Question) (bool, error)
	// Interactive reports whether a person gives the answers, rather than a pipe.
	Interactive() bool
}

// Caller is whoever runs an operation: a command, the dashboard, or a test.
type Caller struct {
	Asker
	// Emit takes each event as it happens. It may be called from several goroutines.
	Emit func(event.Event)
	// Terminal is for a program that takes the user's terminal over, such as tmux or an agent.
	Terminal port.Terminal
	// HookStreams are for a project's commands.
	HookStreams port.Terminal
	// Progress takes what git and other programs print while they work.
	Progress io.Writer
}

// Unattended is a caller with no user: it drops every event, and every question fails with ui.ErrNoAnswer.
func Unattended() *Caller {
	return &Caller{Asker: nobody{}, Emit: func(event.Event) {}, Progress: io.Discard}
}

// Warn emits an event.Warning.
func (c *Caller) Warn(format string, args ...any) {
	c.Emit(event.Warning{Message: fmt.Sprintf(format, args...)})
}

// Require asks a question to which the operation needs a yes. A no gives plan.ErrCalledOff. If there is
// nobody to answer, it returns the error passed as unanswered.
func (c *Caller) Require(ctx context.Context, q Question, unanswered error) error {
	agreed, err := c.Confirm(ctx, q)
	if errors.Is(err, ui.ErrNoAnswer) {
		return unanswered
	}
	if err == nil && !agreed {
		return plan.ErrCalledOff
	}
	return err
}

type nobody struct{}

func (nobody) Ask(context.Context, Question) (string, error)   { return "", ui.ErrNoAnswer }
func (nobody) Confirm(context.Context, Question) (bool, error) { return false, ui.ErrNoAnswer }
func (nobody) Interactive() bool                               { return false }
