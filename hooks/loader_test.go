package hooks

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/run"
)

func TestLoaderVariablesSurviveAShellThatDropsThem(t *testing.T) {
	const value = `/opt/a b/$(lib)'"`
	t.Setenv("DYLD_LIBRARY_PATH", value)
	cmd := shell(t.Context(), t.TempDir(), "printenv DYLD_LIBRARY_PATH", nil)
	cmd.Env = run.Without(cmd.Env, func(name string) bool { return strings.HasPrefix(name, "DYLD_") })
	if out, err := cmd.Output(t.Context()); err != nil || string(out) != value+"\n" {
		t.Errorf("got %q, %v", out, err)
	}
	runner, err := writeStub(filepath.Join(t.TempDir(), "stub"), "/bin/iw", nil)
	if line := launcherLine(posted{Stub: "stub", Runner: runner}); err != nil || line != "  /bin/iw __run stub" {
		t.Errorf("the line is %q: %v", line, err)
	}
}

func TestStubOutlivesTheIWThatWroteIt(t *testing.T) {
	bin := t.TempDir()
	must(t, os.WriteFile(filepath.Join(bin, "iw"), []byte("#!/bin/sh\necho \"$@\"\n"), 0o700))
	stub := filepath.Join(bin, "stub")
	_, err := writeStub(stub, "/gone/iw", []string{"a 'b"})
	must(t, err)
	if out, err := (run.Cmd{Name: "/bin/sh", Args: []string{stub}, Env: []string{"PATH=" + bin}}).Output(t.Context()); string(out) != "a 'b\n" {
		t.Errorf("got %q, %v", out, err)
	}
}
