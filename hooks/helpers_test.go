package hooks

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/iterative-works/iw/internal/fault"
)

func newStateDir(t *testing.T) StateDir { return StateDir(filepath.Join(t.TempDir(), "iw")) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantCode(t *testing.T, err error, code fault.Code) {
	t.Helper()
	if !fault.Is(err, code) {
		t.Fatalf("got %v, want code %s", err, code)
	}
}

// wantFile treats an absent file as an empty one.
func wantFile(t *testing.T, dir, name, want string) {
	t.Helper()
	if got, _ := os.ReadFile(filepath.Join(dir, name)); string(got) != want {
		t.Errorf("%s holds %q, want %q", name, got, want)
	}
}

// openFile makes a file with text, and opens it at its start.
func openFile(t *testing.T, dir, name, text string) *os.File {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.WriteFile(path, []byte(text), 0o700))
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	must(t, err)
	t.Cleanup(func() { file.Close() })
	return file
}

// post stores a job as Post does, but starts no sender.
func post(t *testing.T, stateDir StateDir, job Job) posted {
	t.Helper()
	stored := posted{Job: job, Stub: filepath.Join(t.TempDir(), "run-test")}
	must(t, stateDir.pending(job.Slot).Write(stored))
	return stored
}
