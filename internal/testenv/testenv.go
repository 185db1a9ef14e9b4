// Package testenv gives tests a scratch home and a private tmux or herdr
// server. Tests that use it may run in parallel: pass Env to children, and to an
// adapter's NewWithEnv. Only ProcessHome changes the test's own environment.
package testenv

import (
	"flag"
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/iterative-works/iw/internal/run"
)

// The backends that Start knows. FakeHerdr needs a TestMain that calls
// fakeherdr.Main.
const (
	Tmux      = "tmux"
	Herdr     = "herdr"
	FakeHerdr = "fake-herdr"
)

// T is the part of *testing.T that this package needs.
type T interface {
	Cleanup(func())
	Fatal(args ...any)
}

// Adapt makes a T for testscript's Setup: Adapt(env.Defer, env.T().Fatal).
func Adapt(cleanup func(func()), fatal func(...any)) T { return adapted{cleanup, fatal} }

type adapted struct {
	cleanup func(func())
	fatal   func(...any)
}

func (a adapted) Cleanup(f func()) { a.cleanup(f) }

func (a adapted) Fatal(args ...any) { a.fatal(args...) }

// Need skips the test if it is for herdr and that is not installed, or fails
// it under IW_REQUIRE_HERDR=1. A missing tmux always fails.
func Need(t *testing.T, backend string) {
	t.Helper()
	_, found := run.LookPath(backend)
	switch {
	case found || backend == FakeHerdr:
	case backend != Herdr:
		t.Fatalf("%s is not on PATH; install it with apt or brew", backend)
	case run.Enabled("IW_REQUIRE_HERDR"):
		t.Fatal("herdr is not on PATH, and IW_REQUIRE_HERDR is set")
	default:
		t.Skip("herdr is not on PATH; IW_REQUIRE_HERDR=1 makes this a failure")
	}
}

// Backends names the real backends that are installed. A missing one shows as
// a subtest that Need skipped or failed.
func Backends(t *testing.T) []string {
	t.Helper()
	var installed []string
	for _, backend := range []string{Tmux, Herdr} {
		if _, found := run.LookPath(backend); found {
			installed = append(installed, backend)
		} else {
			t.Run(backend, func(t *testing.T) { Need(t, backend) })
		}
	}
	return installed
}

// Each runs test as a parallel subtest for each real backend, on a new server.
func Each(t *testing.T, test func(*testing.T, *Server), env ...string) {
	t.Helper()
	for _, backend := range Backends(t) {
		t.Run(backend, func(t *testing.T) {
			t.Parallel()
			test(t, Start(t, backend, env...))
		})
	}
}

// Full reports whether IW_TEST_FULL asks for whole matrices and long series,
// of which a test otherwise runs a sample.
func Full() bool { return run.Enabled("IW_TEST_FULL") }

// Rounds is how many of a long series of n rounds to run: all if Full, and
// otherwise a fifth.
func Rounds(n int) int {
	if Full() {
		return n
	}
	return max(1, n/5)
}

// timeout is generous, since only a failing test waits for all of it. On a busy machine
// the dashboard may take a minute to come back to a row.
const timeout = 90 * time.Second

// Eventually waits for done to be true, and otherwise fails the test. The
// words complete "waiting for ...".
func Eventually(t T, words string, done func() bool) {
	if h, ok := t.(interface{ Helper() }); ok {
		h.Helper()
	}
	if !within(timeout, done) {
		t.Fatal(fmt.Sprintf("gave up after %s of waiting for %s", timeout, words))
	}
}

func within(limit time.Duration, done func() bool) bool {
	deadline := time.Now().Add(limit)
	for pause := 2 * time.Millisecond; !done(); pause = min(2*pause, 50*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}

func check(t T, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

// DefaultParallel lets n parallel tests run at once, unless -parallel was given. Tests of
// servers mostly wait, so the number of cores is too low a limit. Call it in TestMain.
func DefaultParallel(n int) {
	flag.Parse()
	given := false
	flag.Visit(func(f *flag.Flag) { given = given || f.Name == "test.parallel" })
	if !given {
		_ = flag.Set("test.parallel", strconv.Itoa(n))
	}
}
