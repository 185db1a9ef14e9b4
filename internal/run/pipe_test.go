package run

import (
	"strings"
	"testing"
	"time"
)

// stalled is a reader of output that falls behind for longer than the grace,
// as all of iw does when it is suspended.
type stalled struct{ got []byte }

func (s *stalled) Write(data []byte) (int, error) {
	if len(s.got) == 0 {
		time.Sleep(2 * grace)
	}
	s.got = append(s.got, data...)
	return len(data), nil
}

func TestOutputIsWholeAfterAStall(t *testing.T) {
	t.Parallel()
	var out stalled
	const size = 50_000 // more than one read takes, and less than a pipe holds
	err := Cmd{Name: "cat", Stdin: strings.NewReader(strings.Repeat("x", size)), Stdout: &out}.Run(t.Context())
	if err != nil || len(out.got) != size {
		t.Errorf("got %d of %d bytes, %v", len(out.got), size, err)
	}
}
