package teardown

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/iterative-works/iw/internal/proc"
)

const millDaemonDir = "out/mill-daemon"

// stopMill stops the worktree's Mill daemons, which run in its out folder. It uses "mill shutdown" only in
// a worktree without Mill's files, because that command would run the worktree's code: it compiles the
// build file, and obeys ./mill, .mill-version and .mill-jvm-opts.
func (w *Worktree) stopMill(ctx context.Context) error {
	if daemons := millDaemonsIn(filepath.Join(w.Dir, "out")); len(daemons) > 0 {
		w.Caller.Emit(StoppingMill{})
		if !signal(daemons, syscall.SIGTERM, askTimeout) {
			return errors.New("its daemon is still running")
		}
		return nil
	}
	mill, found := w.installed("mill", "--no-server", "shutdown")
	if !found || hasMillFiles(w.Dir) {
		return nil
	}
	w.Caller.Emit(StoppingMill{})
	mill.Dir = w.Dir
	return mill.Run(ctx)
}

func millDaemonsIn(dir string) []proc.Process {
	inside := others(func(pid int) bool { return proc.Inside(pid, dir) })
	return slices.DeleteFunc(inside, func(p proc.Process) bool { return !slices.ContainsFunc(p.Args, isMillMain) })
}

func isMillMain(arg string) bool {
	return strings.HasPrefix(arg, "mill.") && (strings.HasSuffix(arg, ".MillDaemonMain") || strings.HasSuffix(arg, ".MillServerMain"))
}

// hasMillFiles reports whether dir may hold something that Mill would run or obey.
func hasMillFiles(dir string) bool {
	settings, _ := os.ReadDir(filepath.Join(dir, ".config"))
	entries, err := os.ReadDir(dir)
	return err != nil || slices.ContainsFunc(append(entries, settings...), func(e os.DirEntry) bool {
		return strings.Contains(e.Name(), "mill") || strings.HasSuffix(e.Name(), ".sc")
	})
}

func bloopMarkers() []string { return []string{".bloop", ".scala-build"} }

// stopBloop stops Bloop's server, unless another checkout uses it. A user has one server for all
// checkouts.
func (w *Worktree) stopBloop(ctx context.Context) error {
	bloop, found := w.installed("bloop", "exit")
	if !found {
		return nil
	}
	for _, other := range w.Others(ctx) {
		if other != w.Dir && holdsAny(other, bloopMarkers()) {
			w.Caller.Emit(BloopSpared{UsedBy: other})
			return nil
		}
	}
	w.Caller.Emit(StoppingBloop{})
	return bloop.Run(ctx)
}
