package hooks

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/store"
)

// StubCommand is iw's hidden command for RunStub.
const StubCommand = "__run"

const (
	stubPrefix = "run-"
	// argsSuffix names the file beside a stub that RunStub reads in its place.
	argsSuffix = ".args"
)

// newStubPath is a name for the script that a launcher line runs.
func newStubPath() (string, error) {
	dir, err := store.RuntimeDir()
	if err != nil {
		return "", err
	}
	sweepStubs(dir)
	return filepath.Join(dir, stubPrefix+strings.ToLower(rand.Text()[:8])), nil
}

// writeStub writes a script that runs the iw at self with args, or the iw on PATH if an upgrade has removed self
// meanwhile. The runner is the command that should run the script. It is empty for /bin/sh, and is iw itself if
// /bin/sh would drop the DYLD_ variables.
func writeStub(stub, self string, args []string) (runner string, err error) {
	script := fmt.Sprintf("iw=%s\ntest -x \"$iw\" || iw=iw\nexec \"$iw\" %s\n", run.Quote(self), run.Quote(args...))
	err = os.WriteFile(stub, []byte(script), 0o600)
	if !hasLoaderVariables(os.Environ()) || !run.Plain(self) {
		return "", err
	}
	return self + " " + StubCommand, errors.Join(err, os.WriteFile(stub+argsSuffix, []byte(strings.Join(args, "\x00")), 0o600))
}

// RunStub does what sh would do with the stub. It returns only on failure.
func RunStub(stub string) error {
	args, err := os.ReadFile(stub + argsSuffix)
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	return run.Cmd{Name: self, Args: strings.Split(string(args), "\x00"), Dir: "/", Env: os.Environ()}.Replace()
}

// sweepStubs deletes launcher scripts that no sender can still be typing. They
// outlive their job so that a line which a shell has read ahead does nothing.
func sweepStubs(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasPrefix(entry.Name(), stubPrefix) && time.Since(info.ModTime()) > 2*deliveryTimeout {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
