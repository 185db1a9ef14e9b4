package ui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
)

// ErrNoAnswer is a question that nobody answered: input ended, or JSON forbids
// asking. The caller names the flag that answers it.
var ErrNoAnswer = errors.New("no answer")

// Prompter gets answers from the user.
type Prompter interface {
	// Ask shows a question and gives one line, or ErrNoAnswer.
	Ask(ctx context.Context, question string) (string, error)
	// Interactive reports whether a person gives the answers, rather than a pipe.
	Interactive() bool
}

// Interactive reports whether a person is there to ask, or to attach.
func (c *Console) Interactive() bool { return !c.JSON && c.Prompter.Interactive() }

// Ask prints a question and reads one line, typed or piped.
func (c *Console) Ask(ctx context.Context, question string) (string, error) {
	if c.JSON {
		return "", ErrNoAnswer
	}
	return c.Prompter.Ask(ctx, Clean(question))
}

// Confirm asks a question whose default is no.
func (c *Console) Confirm(ctx context.Context, question string) (bool, error) {
	answer, err := c.Ask(ctx, question+" [y/N]")
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes"), err
}

// linePrompter asks on a pair of streams.
type linePrompter struct {
	in  io.Reader
	out io.Writer
}

func (p linePrompter) Interactive() bool { return IsTerminal(p.in) && IsTerminal(p.out) }

func (p linePrompter) Ask(ctx context.Context, question string) (string, error) {
	fmt.Fprint(p.out, question+" ")
	type reply struct {
		line string
		err  error
	}
	replies := make(chan reply, 1)
	go func() {
		line, err := readLine(p.in)
		replies <- reply{line, err}
	}()
	select {
	case <-ctx.Done():
		fmt.Fprintln(p.out)
		return "", ctx.Err()
	case r := <-replies:
		if r.err != nil || !IsTerminal(p.in) {
			fmt.Fprintln(p.out)
		}
		return r.line, r.err
	}
}

// readLine takes a byte at a time, so that later questions and hooks get the rest.
func readLine(r io.Reader) (string, error) {
	const longest = 4096
	var line []byte
	next := make([]byte, 1)
	for len(line) < longest {
		_, err := io.ReadFull(r, next)
		if err != nil && len(line) == 0 {
			return "", ErrNoAnswer
		}
		if err != nil || next[0] == '\n' {
			break
		}
		line = append(line, next[0])
	}
	return strings.TrimSpace(strings.TrimPrefix(string(line), "\ufeff")), nil
}
