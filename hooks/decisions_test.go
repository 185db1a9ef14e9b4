package hooks

import (
	"strings"
	"testing"
)

func TestResumeAt(t *testing.T) {
	for _, c := range []struct {
		steps, finished string
		want            int
	}{{"a b c", "", 0}, {"a b c", "a", 1}, {"a B c", "a b", 1}, {"new a b", "a", 0}, {"a", "a b", 1}} {
		if got := resumeAt(strings.Fields(c.steps), strings.Fields(c.finished)); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
