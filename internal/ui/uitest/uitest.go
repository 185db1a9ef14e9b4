// Package uitest is a console in memory.
package uitest

import (
	"context"
	"strings"
	"sync"

	"github.com/iterative-works/iw/internal/ui"
)

// User gives prepared answers, and keeps all that was printed or asked.
type User struct {
	// Present makes the console interactive.
	Present bool
	// Answers are given in order. After the last there is ui.ErrNoAnswer.
	Answers []string
	// OnAsk, if set, is what the user does before each answer.
	OnAsk func()

	Questions      []string
	Stdout, Stderr Buffer
}

// Console talks to this user.
func (u *User) Console() *ui.Console {
	return &ui.Console{Out: &u.Stdout, Err: &u.Stderr, Prompter: u}
}

// Interactive implements ui.Prompter.
func (u *User) Interactive() bool { return u.Present }

// Ask implements ui.Prompter.
func (u *User) Ask(_ context.Context, question string) (string, error) {
	u.Questions = append(u.Questions, question)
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

// Buffer is a stream that several goroutines may write to.
type Buffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *Buffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(data)
}

func (b *Buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
