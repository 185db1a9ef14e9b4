package hooks

import (
	"strings"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/proc"
)

func TestReady(t *testing.T) {
	for name, c := range map[string]struct {
		fg         proc.Foreground
		inLineMode time.Duration
		want       bool
	}{
		"line editor":            {proc.Foreground{Program: "zsh", Shell: true}, 0, true},
		"still starting":         {proc.Foreground{Program: "zsh", Shell: true, LineMode: true}, time.Second, false},
		"editor turned off":      {proc.Foreground{Program: "bash", Shell: true, LineMode: true}, time.Minute, true},
		"shell without one":      {proc.Foreground{Program: "dash", Shell: true, LineMode: true}, time.Second, true},
		"passphrase":             {proc.Foreground{Program: "bash", Shell: true, LineMode: true, Secret: true}, time.Hour, false},
		"full-screen program":    {proc.Foreground{Program: "vim"}, 0, false},
		"start-up file's helper": {proc.Foreground{Program: "cat", ShellOrHelper: true, LineMode: true}, time.Hour, false},
	} {
		if got := ready(c.fg, c.inLineMode); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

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
