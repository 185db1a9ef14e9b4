package testenv

import (
	"os"
	"slices"
	"strings"
	"sync"
)

// process is the scratch home that the test binary's own environment points at.
var process struct {
	sync.Mutex
	home *Home
	// users counts the running tests that use home. The last one runs cleanups.
	users    int
	cleanups []func()
}

// ProcessHome points the test's own environment at a scratch home, for code that runs
// in the test's process. Unlike t.Setenv, it allows t.Parallel: tests that run at the
// same time share Dir and Env, and each has its own Root.
func ProcessHome(t T) *Home {
	process.Lock()
	defer process.Unlock()
	if process.users == 0 {
		atLastUser := func(cleanup func()) { process.cleanups = append(process.cleanups, cleanup) }
		process.home = NewHome(Adapt(atLastUser, t.Fatal))
		for _, entry := range process.home.Env {
			atLastUser(export(entry))
		}
	}
	process.users++
	t.Cleanup(leaveProcessHome)
	return &Home{Root: newRoot(t), Dir: process.home.Dir, Env: slices.Clone(process.home.Env), t: t}
}

func leaveProcessHome() {
	process.Lock()
	defer process.Unlock()
	process.users--
	if process.users > 0 {
		return
	}
	for _, cleanup := range slices.Backward(process.cleanups) {
		cleanup()
	}
	process.cleanups = nil
}

// export sets a NAME=value entry in this process's environment.
func export(entry string) (restore func()) {
	name, value, _ := strings.Cut(entry, "=")
	old, wasSet := os.LookupEnv(name)
	_ = os.Setenv(name, value) // fails only for a malformed name
	if wasSet {
		return func() { _ = os.Setenv(name, old) }
	}
	return func() { _ = os.Unsetenv(name) }
}
