package hooks

import (
	"context"
	"encoding/json"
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

func direnvGate() gatekeeper {
	return gatekeeper{
		refusal: ".envrc is not allowed", cure: "direnv allow", verdict: direnvVerdict,
		files: func(dir string) []string {
			if !usesDirenv(dir) {
				return nil
			}
			return []string{".envrc"}
		},
		trust: func(ctx context.Context, dir string) error { return direnv(dir, "allow", ".").Run(ctx) },
	}
}

func direnvVerdict(ctx context.Context, dir string) verdict {
	out, _ := direnv(dir, "status").Output(ctx)
	says := func(value string) bool { return strings.Contains(string(out), "\nFound RC allowed "+value+"\n") }
	// direnv 2.33 changed the values from true and false to numbers.
	switch {
	case says("true"), says("0"):
		return trusted
	case says("2"):
		return denied
	}
	return undecided
}

// EnvrcAllowed reports whether direnv loads dir's own .envrc.
func EnvrcAllowed(ctx context.Context, dir string) bool {
	return usesDirenv(dir) && direnvVerdict(ctx, dir) == trusted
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
