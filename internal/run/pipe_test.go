package run

import (
	"os"
	"strings"
	"testing"
	"time"
)

// The grace passes before the output is read if iw is suspended or starved.
func TestOutputIsWholeAfterTheGraceHasPassed(t *testing.T) {
	t.Parallel()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	const size = 50_000 // more than one read takes, and less than a pipe holds
	if _, err := w.WriteString(strings.Repeat("x", size)); err != nil {
		t.Fatal(err)
	}
	if err := r.SetReadDeadline(time.Now()); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := (&pipe{r: r, w: w, to: &out}).copy(); err != nil || out.Len() != size {
		t.Errorf("got %d of %d bytes, %v", out.Len(), size, err)
	}
}
