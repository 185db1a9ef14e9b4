package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/iterative-works/iw/adapters/herdr"
	"github.com/iterative-works/iw/adapters/tmux"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/port"
)

// binDir holds the iw that every test of this package runs.
var binDir string

func TestMain(m *testing.M) {
	testenv.DefaultParallel(8)
	os.Exit(withBinary(m))
}

func withBinary(m *testing.M) int {
	var err error
	if binDir, err = os.MkdirTemp("", "iw-bin-"); err == nil {
		defer func() { _ = os.RemoveAll(binDir) }()
		err = buildIW()
	}
	if err == nil { // the scripted agent, for "run = standin"
		err = os.WriteFile(filepath.Join(binDir, "standin"), []byte(read("../../testdata/bin/standin")), 0o755)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	code := m.Run()
	races, _ := filepath.Glob(raceLog() + ".*")
	for _, report := range races {
		fmt.Fprintln(os.Stderr, read(report))
		code = 1
	}
	return code
}

// buildIW gives iw the race detector if the tests have it. Its reports go to
// files, since nobody reads the stderr of an iw in the background.
func buildIW() error {
	cgo := "CGO_ENABLED=0"
	race := "-race=false"
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		cgo = "CGO_ENABLED=1"
		race = "-race"
	}
	build := run.Cmd{Name: "go", Args: []string{"build", race, "-o", iwPath(), "."}, Env: run.With(os.Environ(), cgo)}
	return errors.Join(build.Run(context.Background()), os.Setenv("GORACE", "log_path="+raceLog()))
}

func raceLog() string { return filepath.Join(binDir, "race") }

func iwPath() string { return filepath.Join(binDir, "iw") }

// pathWithIW is the PATH entry for a test's server and home.
func pathWithIW() string { return "PATH=" + binDir + ":" + os.Getenv("PATH") }

// adapter is the port to a test's server.
type adapter interface {
	port.Required
	port.Reader
}

func adapterFor(s *testenv.Server) adapter {
	if s.Backend == testenv.Tmux {
		return tmux.NewWithEnv(s.Env).(adapter)
	}
	return herdr.NewWithEnv(s.Env).(adapter)
}

// workspaceNamed asks the server itself, not iw.
func workspaceNamed(s *testenv.Server, name string) (port.Workspace, bool) {
	all, _ := adapterFor(s).List(context.Background())
	for _, w := range all {
		if w.Name == name {
			return w, true
		}
	}
	return port.Workspace{}, false
}

// project is a repository named app, with a private server.
type project struct {
	*testenv.Server
	t   *testing.T
	dir string
}

// newProject writes and trusts config, unless it is empty. The NAME=value
// entries of env reach iw and the panes.
func newProject(t *testing.T, backend, config string, env ...string) *project {
	t.Helper()
	s := testenv.Start(t, backend, append([]string{pathWithIW()}, env...)...)
	p := &project{Server: s, t: t, dir: s.Repo("app")}
	if config != "" {
		p.Write(filepath.Join(p.dir, ".iw/config.conf"), config)
		p.iw("trust", "--yes")
	}
	return p
}

// eachBackend runs test in parallel for each real backend.
func eachBackend(t *testing.T, test func(t *testing.T, backend string)) {
	t.Helper()
	for _, backend := range testenv.Backends(t) {
		t.Run(backend, func(t *testing.T) {
			t.Parallel()
			test(t, backend)
		})
	}
}

// command is iw, to be run in the main checkout.
func (p *project) command(args ...string) run.Cmd {
	return run.Cmd{Name: iwPath(), Args: args, Dir: p.dir, Env: p.Env}
}

// try runs iw, and returns both its streams and its exit code.
func (p *project) try(args ...string) (string, int) {
	var output strings.Builder
	cmd := p.command(args...)
	cmd.Stdout = &output
	cmd.Stderr = &output
	code := run.ExitCode(cmd.Run(context.Background()))
	return output.String(), code
}

// iw is try for a command that must succeed.
func (p *project) iw(args ...string) string {
	p.t.Helper()
	output, code := p.try(args...)
	if code != 0 {
		p.t.Fatalf("iw %q exited with %d:\n%s", args, code, output)
	}
	return output
}

func (p *project) git(args ...string) string { return p.Run(p.dir, "git", args...) }

// worktree is the usual folder for key.
func (p *project) worktree(key string) string { return p.dir + "-" + key }

// read is a file's text, or empty.
func read(path ...string) string {
	data, _ := os.ReadFile(filepath.Join(path...))
	return string(data)
}
