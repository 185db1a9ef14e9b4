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

// Ask prints a question and reads one line, typed or piped.
func (c *Console) Ask(ctx context.Context, question string) (string, error) {
	if c.JSON {
		return "", ErrNoAnswer
	}
	fmt.Fprint(c.Out, Clean(question)+" ")
	type reply struct {
		line string
		err  error
	}
	replies := make(chan reply, 1)
	go func() {
		line, err := readLine(c.In)
		replies <- reply{line, err}
	}()
	select {
	case <-ctx.Done():
		fmt.Fprintln(c.Out)
		return "", ctx.Err()
	case r := <-replies:
		if r.err != nil || !IsTerminal(c.In) {
			fmt.Fprintln(c.Out)
		}
		return r.line, r.err
	}
}

// Confirm asks a question whose default is no.
func (c *Console) Confirm(ctx context.Context, question string) (bool, error) {
	answer, err := c.Ask(ctx, question+" [y/N]")
	return strings.EqualFold(answer, "y") || strings.EqualFold(answer, "yes"), err
}

// readLine takes a byte at a time, so that later questions and hooks get the rest.
func readLine(r io.Reader) (string, error) {
	const longest = 4096
	var line []byte
	for b := make([]byte, 1); len(line) < longest; line = append(line, b[0]) {
		if _, err := io.ReadFull(r, b); err != nil && len(line) == 0 {
			return "", ErrNoAnswer
		} else if err != nil || b[0] == '\n' {
			break
		}
	}
	return strings.TrimSpace(strings.TrimPrefix(string(line), "\ufeff")), nil
}
