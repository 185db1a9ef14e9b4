package hooks

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
)

// fakeDirenv keeps its verdict on a folder in the file "allowed" there.
const fakeDirenv = `#!/bin/sh
case $1 in
status) printf 'Found RC path .envrc\nFound RC allowed %s\n' "$(cat allowed)";;
allow) printf 0 >allowed;;
export) echo '{"ADDED":"yes","DROPPED":null,"IW_KEY":"from .envrc"}';;
esac
`

func installDirenv(t *testing.T) {
	bin := t.TempDir()
	must(t, os.WriteFile(filepath.Join(bin, "direnv"), []byte(fakeDirenv), 0o700))
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
}

func TestDirenvInheritsTrust(t *testing.T) {
	installDirenv(t)
	for name, c := range map[string]struct {
		mainVerdict, envrc string
		allowed            bool
	}{
		"identical":             {"0", "use nix", true},
		"identical, old direnv": {"true", "use nix", true},
		"changed by the branch": {"0", "use nix; more", false},
		"blocked in main":       {"1", "use nix", false},
		"blocked, old direnv":   {"false", "use nix", false},
	} {
		main, dir := t.TempDir(), t.TempDir()
		openFile(t, main, ".envrc", "use nix")
		openFile(t, main, "allowed", c.mainVerdict)
		openFile(t, dir, ".envrc", c.envrc)
		err := direnvGate().inherit(t.Context(), main, dir, true)
		if (err == nil) != c.allowed || EnvrcAllowed(t.Context(), dir) != c.allowed {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestNothingIsAllowedWithoutAnEnvrc(t *testing.T) {
	installDirenv(t)
	dir := t.TempDir()
	must(t, direnvGate().inherit(t.Context(), t.TempDir(), dir, true))
	if paths.Exists(filepath.Join(dir, "allowed")) {
		t.Error("direnv allow ran")
	}
}

func TestEnvrcChangesAllButTheIssuesVariables(t *testing.T) {
	installDirenv(t)
	t.Setenv("DROPPED", "inherited")
	dir := t.TempDir()
	openFile(t, dir, ".envrc", "")
	env := shell(t.Context(), dir, "true", []string{"IW_KEY=A-1"}).Env
	for name, want := range map[string]string{"ADDED": "yes", "DROPPED": "", "IW_KEY": "A-1"} {
		if got := run.Getenv(env, name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}
