package ui

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestClean(t *testing.T) {
	if got, want := Clean("a\x1b[2Jb\r\u009b\u202e\xff\té\n"), "a?[2Jb???\ufffd\té\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPipedAnswersAreReadOneLineAtATime(t *testing.T) {
	c := Console{Prompter: linePrompter{in: strings.NewReader("\ufeffy\r\n\nmaybe\n YES "), out: io.Discard}}
	for n, want := range []bool{true, false, false, true} {
		if got, err := c.Confirm(t.Context(), "Go?"); got != want || err != nil {
			t.Errorf("answer %d: %v, %v", n, got, err)
		}
	}
	if _, err := c.Confirm(t.Context(), "Go?"); !errors.Is(err, ErrNoAnswer) {
		t.Errorf("at the end of input: %v", err)
	}
}
