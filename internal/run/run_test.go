package run

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func TestErrorsSayWhatHappened(t *testing.T) {
	for want, cmd := range map[Error]Cmd{
		{Program: "sh", Code: 3, Stderr: "why"}:       {Name: "sh", Args: []string{"-c", "echo why >&2; exit 3"}},
		{Program: "sh", Code: 137}:                    {Name: "sh", Args: []string{"-c", "kill -9 $$"}},
		{Program: "sleep", Code: 143, TimedOut: true}: {Name: "sleep", Args: []string{"600"}, Timeout: 100 * time.Millisecond},
		{Program: "no-such", Code: -1, Missing: true}: {Name: "no-such"},
		{Program: "true", Code: -1}:                   {Name: "true", Dir: "/no/such/folder"},
	} {
		got, ok := errors.AsType[*Error](cmd.Run(t.Context()))
		if !ok {
			t.Fatalf("%v gave no *Error", cmd)
		}
		if got.cause = nil; *got != want {
			t.Errorf("got %#v, want %#v", *got, want)
		}
	}
}

func TestInheritedGitDirIsDropped(t *testing.T) {
	t.Setenv("GIT_DIR", "/elsewhere")
	t.Setenv("GIT_AUTHOR_NAME", "kept")
	out, err := Cmd{Name: "sh", Args: []string{"-c", "echo ${GIT_DIR-none} $GIT_AUTHOR_NAME"}}.Output(t.Context())
	if string(out) != "none kept\n" {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestEveryShellReadsQuotedWordsBack(t *testing.T) {
	pieces := []string{"a", "'", `"`, `\`, "$HOME", "`x`", " ", "\n", "*", "~", "#", "!", "%self", "=ls", "{a,b}", "é", ";", "("}
	random := rand.New(rand.NewPCG(3, 4))
	words := make([]string, 500)
	for n := range words {
		for range random.IntN(5) {
			words[n] += pieces[random.IntN(len(pieces))]
		}
	}
	for _, shell := range []string{"dash", "bash", "zsh", "fish"} {
		t.Run(shell, func(t *testing.T) {
			if _, found := LookPath(shell); !found {
				t.Skip(shell, "is not installed")
			}
			cmd := Cmd{Name: shell, Args: []string{"-c", `printf '%s|' ` + Quote(words...)}, Env: []string{"HOME=" + t.TempDir(), "LANG=C.UTF-8"}}
			if out, err := cmd.Output(t.Context()); string(out) != strings.Join(words, "|")+"|" {
				t.Errorf("got %q, %v", out, err)
			}
		})
	}
}
