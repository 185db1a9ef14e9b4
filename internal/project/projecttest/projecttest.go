// Package projecttest gives an operation's tests a real repository, with a backend
// and a console in memory.
//
// Tests may run in parallel. Those that do share one scratch home, since a process has
// only one environment. So a test must not call t.Parallel if it changes the home (the
// user's configuration, global git settings), or depends on the user's list of
// repositories or visits. It then has a fresh home to itself.
package projecttest

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/iterative-works/iw/internal/consent"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/op/optest"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/store"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/port"
)

// An operation starts its own executable for a hidden command. Here that is the
// test binary, which would run all its tests again.
func init() {
	if len(os.Args) > 1 && strings.HasPrefix(os.Args[1], "__") {
		os.Exit(0)
	}
}

// Fixture is a repository named app, with one commit on main.
type Fixture struct {
	*testenv.Home
	// Main is the main checkout.
	Main    string
	Backend *Backend
	User    *optest.User
	t       *testing.T
}

// New writes config as the project's file, unless it is empty. It is not trusted.
func New(t *testing.T, config string) *Fixture {
	t.Helper()
	home := testenv.ProcessHome(t)
	f := &Fixture{Home: home, Main: home.Repo("app"), Backend: &Backend{}, User: &optest.User{}, t: t}
	if config != "" {
		f.Write(filepath.Join(f.Main, ".iw/config.conf"), config)
	}
	return f
}

// Project is loaded afresh, as for a new command in the main checkout.
func (f *Fixture) Project() *project.Project {
	f.t.Helper()
	p, err := project.Load(f.t.Context(), f.Main, func(string) (port.Backend, project.Backends, error) { return f.Backend, project.Backends{}, nil })
	if err != nil {
		f.t.Fatal(err)
	}
	return p
}

// Checkout finds an issue by its name.
func (f *Fixture) Checkout(name string) *project.Checkout {
	f.t.Helper()
	c, err := f.Project().Find(f.t.Context(), name)
	if err != nil {
		f.t.Fatal(err)
	}
	return c
}

// CodeOf is the error's code, or empty for nil.
func CodeOf(err error) string {
	if err == nil {
		return ""
	}
	return string(fault.From(err).Code)
}

// Caller talks to f.User.
func (f *Fixture) Caller() *op.Caller { return f.User.Caller() }

// Trust gives consent to the project's file.
func (f *Fixture) Trust() {
	f.t.Helper()
	p := f.Project()
	if err := consent.Give(f.t.Context(), p.Repo.Common, p.Config.Guarded); err != nil {
		f.t.Fatal(err)
	}
}

// Sh runs a script in the main checkout, and gives its output.
func (f *Fixture) Sh(script string) string { return f.Run(f.Main, "sh", "-ec", script) }

// AddCheckout makes a worktree on a new branch, and opens its workspace. It gives the folder.
func (f *Fixture) AddCheckout(key string) string {
	f.t.Helper()
	dir := f.Main + "-" + key
	f.Run(f.Main, "git", "worktree", "add", "-q", "-b", key, dir)
	if _, err := f.Backend.Create(f.t.Context(), f.Project().Ref(key, dir)); err != nil {
		f.t.Fatal(err)
	}
	return dir
}

// Commit adds a file of this name and text in dir.
func (f *Fixture) Commit(dir, name, text string) {
	f.Write(filepath.Join(dir, name), text)
	f.Run(dir, "git", "add", "--", name)
	f.Run(dir, "git", "commit", "-qm", name)
}

// Code is the report's error code, or empty.
func Code(report project.Report) string {
	if report.Error == nil {
		return ""
	}
	return string(report.Error.Code)
}

// LockKey takes an issue's lock as another iw would, and fails the test if it is held.
func (f *Fixture) LockKey(key string) *store.Lock {
	f.t.Helper()
	noWaiting, cancel := context.WithCancel(f.t.Context())
	cancel()
	lock, err := f.Project().LockKey(noWaiting, key)
	if err != nil {
		f.t.Fatalf("the lock of %s is held: %v", key, err)
	}
	return lock
}
