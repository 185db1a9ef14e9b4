package store

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/run"
)

func heldLock(t *testing.T, name string) (*Lock, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	lock, err := TryLock(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(lock.Release)
	return lock, path
}

// TestAsAHook is run by the test below, as a process of its own.
func TestAsAHook(t *testing.T) {
	path := os.Getenv("WANTED_LOCK")
	if path == "" {
		t.Skip("only as a child of TestAWaitThatCannotEndFails")
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	_, err := Acquire(WithWaitNotice(ctx, func(string, ...any) { stop() }), path)
	fmt.Println("outcome:", fault.From(err).Code, err)
}

func TestAWaitThatCannotEndFails(t *testing.T) {
	t.Parallel()
	killed := proc.ID{PID: os.Getpid(), Started: 1}
	for name, c := range map[string]struct {
		holder             proc.ID
		inherits, deadlock bool
	}{
		"below the holder":                {holder: self(), deadlock: true},
		"below the git of a killed iw":    {holder: killed, inherits: true, deadlock: true},
		"beside the git of a killed iw":   {holder: killed},
		"beside a holder that is unknown": {},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			lock, path := heldLock(t, "lock")
			lock.sign(c.holder)
			hook := run.Cmd{Name: "sh", Args: []string{"-c", `"$0" -test.run=TestAsAHook; true`, os.Args[0]}, Env: run.With(os.Environ(), "WANTED_LOCK="+path)}
			if c.inherits {
				hook.Files = []*os.File{lock.File()}
			}
			out, err := hook.Output(t.Context())
			if err != nil || !strings.Contains(string(out), "outcome:") || strings.Contains(string(out), "outcome: deadlock") != c.deadlock {
				t.Errorf("got %s, %v", out, err)
			}
		})
	}
}

func TestALongWaitNamesTheHolderAndGoesOn(t *testing.T) {
	t.Parallel()
	lock, path := heldLock(t, "K-1.lock")
	var said []string
	ctx := WithWaitNotice(t.Context(), func(format string, args ...any) {
		said = append(said, fmt.Sprintf(format, args...))
		lock.Release()
	})
	second, err := Acquire(ctx, path)
	if err != nil {
		t.Fatal(err)
	}
	second.Release()
	if want := fmt.Sprintf("(process %d) to release %s", os.Getpid(), path); len(said) != 1 || !strings.Contains(said[0], want) {
		t.Errorf("said %q, want %q", said, want)
	}
	if holder := holderOf(path); holder.PID != 0 {
		t.Errorf("a free lock names %v", holder)
	}
}

func TestALockedScriptKeepsItsText(t *testing.T) {
	t.Parallel()
	_, path := heldLock(t, "run-abc")
	if text, err := os.ReadFile(path); err != nil || len(text) > 0 {
		t.Errorf("got %q, %v", text, err)
	}
}
