package store

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/run"
)

type counter struct {
	N int `json:"n,omitempty"`
}

func TestFileIsVersionedAndPrivate(t *testing.T) {
	f := File[counter]{Path: filepath.Join(t.TempDir(), "new/f.json"), Version: 1}
	for value, want := range map[int]string{0: `{"version":1}`, 7: `{"version":1,"n":7}`} {
		if err := f.Write(counter{value}); err != nil {
			t.Fatal(err)
		}
		data, _ := os.ReadFile(f.Path)
		if got, found, err := f.Read(); string(data) != want+"\n" || got.N != value || !found || err != nil {
			t.Errorf("wrote %s, read %v, %v, %v", data, got, found, err)
		}
	}
	for _, path := range []string{f.Path, filepath.Dir(f.Path)} {
		if info, _ := os.Stat(path); info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
}

func TestUnreadableFileIsLeftAlone(t *testing.T) {
	for text, code := range map[string]fault.Code{`{"version":2,"n":"other"}`: CodeNewer, `{"version":1,`: CodeDamaged} {
		f := File[counter]{Path: filepath.Join(t.TempDir(), "f.json"), Version: 1}
		if err := os.WriteFile(f.Path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		err := f.Update(t.Context(), func(*counter) error { return nil })
		if code == CodeNewer && !fault.Is(f.Write(counter{}), code) {
			t.Error("Write replaced a newer file")
		}
		if after, _ := os.ReadFile(f.Path); !fault.Is(err, code) || string(after) != text {
			t.Errorf("%s: got %v, and the file is %s", text, err, after)
		}
	}
}

func TestUpdatesAreNotLost(t *testing.T) {
	f := File[counter]{Path: filepath.Join(t.TempDir(), "f.json"), Version: 1}
	var wg sync.WaitGroup
	for range 40 {
		wg.Go(func() {
			if err := f.Update(t.Context(), func(c *counter) error { c.N++; return nil }); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if got, _, _ := f.Read(); got.N != 40 {
		t.Errorf("counted %d", got.N)
	}
}

func TestLockDiesWithItsLastHolder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	lock, err := Acquire(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	child, err := run.Cmd{Name: "sleep", Args: []string{"600"}, Files: []*os.File{lock.File()}}.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	lock.File().Close() // as when iw is killed
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Acquire(cancelled, path); !Held(path) || !errors.Is(err, context.Canceled) {
		t.Errorf("the child does not hold the lock: %v", err)
	}
	_ = child.Signal(os.Kill)
	_ = child.Wait()
	if Held(path) {
		t.Error("the lock outlived its holder")
	}
}

func TestRuntimeDirMustBePrivate(t *testing.T) {
	base, err := os.MkdirTemp("/tmp", "iw")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(base) })
	t.Setenv("TMPDIR", base)
	dir, err := RuntimeDir()
	if err != nil || filepath.Dir(dir) != base {
		t.Fatal(dir, err)
	}
	if err := os.Chmod(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	if _, err := RuntimeDir(); err == nil {
		t.Error("a folder that others can write was accepted")
	}
}
