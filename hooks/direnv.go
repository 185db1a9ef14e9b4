package hooks

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/run"
)

// usesDirenv reports whether dir has an .envrc, and direnv is there to read it.
func usesDirenv(dir string) bool {
	if info, err := os.Stat(filepath.Join(dir, ".envrc")); err != nil || !info.Mode().IsRegular() {
		return false
	}
	_, installed := run.LookPath("direnv")
	return installed
}

func direnv(dir string, args ...string) run.Cmd {
	return run.Cmd{Name: "direnv", Args: args, Dir: dir, Timeout: 10 * time.Second}
}

// EnvrcAllowed reports whether direnv loads dir's own .envrc.
func EnvrcAllowed(ctx context.Context, dir string) bool {
	if !usesDirenv(dir) {
		return false
	}
	out, _ := direnv(dir, "status").Output(ctx)
	// direnv 2.33 changed the value from true to 0.
	return strings.Contains(string(out), "\nFound RC allowed true\n") || strings.Contains(string(out), "\nFound RC allowed 0\n")
}

// AllowEnvrc runs direnv allow in dir if the user has allowed an identical
// .envrc in the main checkout. The error says why it did not.
func AllowEnvrc(ctx context.Context, main, dir string) error {
	if !usesDirenv(dir) || EnvrcAllowed(ctx, dir) {
		return nil
	}
	if main == "" || !EnvrcAllowed(ctx, main) {
		return errors.New("direnv does not allow one in the main checkout")
	}
	known, errKnown := os.ReadFile(filepath.Join(main, ".envrc"))
	here, errHere := os.ReadFile(filepath.Join(dir, ".envrc"))
	if err := errors.Join(errKnown, errHere); err != nil {
		return err
	}
	if !bytes.Equal(known, here) {
		return errors.New("it differs from the main checkout's")
	}
	return direnv(dir, "allow", ".").Run(ctx)
}

// withDirenv applies dir's .envrc to env, whether or not the user's shell has
// direnv's hook. One that is blocked or broken says so on stderr.
func withDirenv(ctx context.Context, dir string, env []string) []string {
	if !usesDirenv(dir) {
		return env
	}
	export := direnv(dir, "export", "json")
	export.Env = env
	export.Stderr = os.Stderr
	export.Timeout = 0 // an .envrc may build a whole toolchain
	out, _ := export.Output(ctx)
	var changes map[string]*string
	if json.Unmarshal(out, &changes) != nil {
		return env
	}
	env = run.Without(env, func(name string) bool {
		_, changed := changes[name]
		return changed
	})
	for name, value := range changes {
		if value != nil {
			env = append(env, name+"="+*value)
		}
	}
	return env
}
