package ui

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestClean(t *testing.T) {
	if got, want := Clean("a\x1b[2Jb\r\u009b\u202e\xff\té\n"), "a?[2Jb???\ufffd\té\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPipedAnswersAreReadOneLineAtATime(t *testing.T) {
	path := filepath.Join(t.TempDir(), "answers")
	if err := os.WriteFile(path, []byte("\ufeffy\r\n\nmaybe\n YES "), 0o600); err != nil {
		t.Fatal(err)
	}
	in, errIn := os.Open(path)
	out, errOut := os.Create(path + ".out")
	if err := errors.Join(errIn, errOut); err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	defer out.Close()
	c := Console{In: in, Out: out}
	for n, want := range []bool{true, false, false, true} {
		if got, err := c.Confirm(t.Context(), "Go?"); got != want || err != nil {
			t.Errorf("answer %d: %v, %v", n, got, err)
		}
	}
	if _, err := c.Confirm(t.Context(), "Go?"); !errors.Is(err, ErrNoAnswer) {
		t.Errorf("at the end of input: %v", err)
	}
}
