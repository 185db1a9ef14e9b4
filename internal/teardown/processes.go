package teardown

import (
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/port"
)

// How long programs have to exit after their terminal hangs up, and then after SIGTERM.
const (
	hangUpGrace = 250 * time.Millisecond
	termGrace   = 2 * time.Second
)

// Sessions are the process sessions of a workspace's panes.
type Sessions []int

// SessionsOf finds the panes' process sessions. Call it while the panes are still open.
func SessionsOf(panes []port.Pane) Sessions {
	var sessions Sessions
	for _, pane := range panes {
		if pane.PID > 1 && proc.SessionOf(pane.PID) == pane.PID && proc.HasTerminal(pane.PID) {
			sessions = append(sessions, pane.PID)
			sessions = append(sessions, proc.SessionsBehind(pane.PID)...)
		}
	}
	return sessions
}

// End stops the processes that are still running after the panes have been closed. It skips a session that
// still has its terminal: either its pane is also shown in another workspace, or its id came from a server
// in another PID namespace.
func (s Sessions) End() { s.end(runtime.GOOS == "darwin") }

// On macOS a hang-up reaches only the session's leader, and the terminal stays
// until that has exited.
func (s Sessions) end(terminalStaysWithLeader bool) {
	if len(s) == 0 {
		return
	}
	left := s.members()
	// The panes' own shells exit with their terminals, so there is no need to wait for them.
	isProgram := func(p proc.Process) bool { return !slices.Contains(s, p.PID) || !p.AtPrompt() }
	if !slices.ContainsFunc(left, isProgram) {
		return
	}
	if awaitExit(left, hangUpGrace) {
		return
	}
	if terminalStaysWithLeader {
		awaitExit(slices.DeleteFunc(left, func(p proc.Process) bool { return !slices.Contains(s, p.PID) }), termGrace)
	}
	hungUp := func() []proc.Process {
		return slices.DeleteFunc(s.members(), func(p proc.Process) bool { return proc.HasTerminal(proc.SessionOf(p.PID)) })
	}
	// A program may start another as it ends.
	for _, sig := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL, syscall.SIGKILL} {
		signal(hungUp(), sig, termGrace)
	}
}

func (s Sessions) holds(pid int) bool { return slices.Contains(s, proc.SessionOf(pid)) }

// members lists the sessions' processes. It leaves out Bloop's server, which serves every checkout no
// matter which pane started it.
func (s Sessions) members() []proc.Process {
	return slices.DeleteFunc(others(s.holds), func(p proc.Process) bool {
		return slices.Contains(p.Args, "bloop.BloopServer") || slices.Contains(p.Args, "bloop.Server")
	})
}

// Lingering lists the processes whose working folder is inside dirs, except iw's own ancestors and the
// members of the sessions.
func (s Sessions) Lingering(dirs ...string) []proc.Process {
	return others(func(pid int) bool { return proc.Inside(pid, dirs...) && !s.holds(pid) })
}

// others lists the processes that match, but never init, this process or its ancestors. Every process that
// this package signals comes from here.
func others(match func(pid int) bool) []proc.Process {
	found := proc.Others(func(pid int) bool { return pid > 1 && match(pid) })
	if len(found) == 0 {
		return nil
	}
	callers := proc.Ancestors()
	return slices.DeleteFunc(found, func(p proc.Process) bool { return slices.Contains(callers, p.PID) })
}

// signal sends sig to the processes, and reports whether all of them ended within grace.
func signal(all []proc.Process, sig syscall.Signal, grace time.Duration) bool {
	for _, p := range all {
		p.Signal(sig)
	}
	return awaitExit(all, grace)
}

// awaitExit reports whether all the processes ended within limit.
func awaitExit(all []proc.Process, limit time.Duration) bool {
	deadline := time.Now().Add(limit)
	for pause := 200 * time.Microsecond; slices.ContainsFunc(all, proc.Process.Alive); pause = min(2*pause, 20*time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pause)
	}
	return true
}
