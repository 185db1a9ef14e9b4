// Package teardown stops what a worktree leaves running: the programs of its
// workspace, and build tools' servers. It stops nothing that another checkout
// uses, and runs nothing that the worktree supplies.
package teardown

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
)

// How long a tool has to answer a question, and to stop something.
const (
	askTimeout  = 10 * time.Second
	stopTimeout = time.Minute
)

// Worktree is a checkout that is about to be removed.
type Worktree struct {
	Dir string
	// Others lists the checkouts that stay. It is called only when that matters.
	Others func(context.Context) []string
	Caller *op.Caller

	// Stacks are the docker compose projects that StopTools has stopped, for TakeDown.
	Stacks []string
}

type tool struct {
	name string
	// A checkout uses the tool if it has any of the paths in markers.
	markers []string
	stop    func(*Worktree, context.Context) error
}

func tools() []tool {
	return []tool{
		{"Mill", []string{millDaemonDir, "out/mill-server"}, (*Worktree).stopMill},
		{"Bloop", bloopMarkers(), (*Worktree).stopBloop},
		{"docker compose", []string{"docker-compose.yml", "docker-compose.yaml", "compose.yml", "compose.yaml"}, (*Worktree).stopCompose},
	}
}

// Tools names the tools that StopTools would try to stop.
func (w *Worktree) Tools() []string {
	var names []string
	for _, t := range tools() {
		if holdsAny(w.Dir, t.markers) {
			names = append(names, t.name)
		}
	}
	return names
}

// StopTools stops Mill, Bloop and docker compose. A failure is only a warning.
func (w *Worktree) StopTools(ctx context.Context) {
	for _, t := range tools() {
		if !holdsAny(w.Dir, t.markers) {
			continue
		}
		if err := t.stop(w, ctx); err != nil && ctx.Err() == nil {
			w.Caller.Warn("Could not stop %s: %s", t.name, err)
		}
	}
}

func holdsAny(dir string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return paths.Exists(filepath.Join(dir, name)) })
}

// installed finds a program on PATH, skipping folders inside the worktree, which direnv may have added.
// The command runs in /, so that it finds no project files.
func (w *Worktree) installed(name string, args ...string) (run.Cmd, bool) {
	dirs := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		return !filepath.IsAbs(dir) || paths.Inside(w.Dir, paths.Real(dir))
	})
	env := run.Without(run.Environ(), func(name string) bool { return strings.HasPrefix(name, "COMPOSE_") })
	env = run.With(env, "PATH="+strings.Join(dirs, string(filepath.ListSeparator)))
	for _, dir := range dirs {
		if path, found := run.LookPath(filepath.Join(dir, name)); found && !paths.Inside(w.Dir, paths.Real(path)) {
			return run.Cmd{Name: path, Args: args, Dir: "/", Env: env, Timeout: stopTimeout, Session: true}, true
		}
	}
	return run.Cmd{}, false
}
