package proc

import (
	"errors"
	"os"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/iterative-works/iw/internal/paths"
)

// Process is a live process.
type Process struct {
	ID
	Args []string
}

// Program is the name of what the process runs.
func (p Process) Program() string { return programName(p.Args[0]) }

// AtPrompt reports whether the process is an interactive shell.
func (p Process) AtPrompt() bool { return interactiveShell(p.Args) }

// Signal does nothing if the process has ended, whoever has its number now.
func (id ID) Signal(sig syscall.Signal) {
	if id.Alive() {
		_ = unix.Kill(id.PID, sig)
	}
}

// SessionOf is the id of the process's session, or -1.
func SessionOf(pid int) int {
	id, err := unix.Getsid(pid)
	if err != nil {
		return -1
	}
	return id
}

// HasTerminal reports whether the process has a controlling terminal that has not hung up.
func HasTerminal(pid int) bool { return connected(terminalOf(pid), hangUpDetaches) }

// connected reports whether a process's terminal still has its other end. Where a
// hang-up does not detach it from the session, as on macOS, only the device can tell:
// it can still be opened while a process holds it, but a write fails, even of no bytes.
func connected(tty string, hangUpDetaches bool) bool {
	if tty == "" || hangUpDetaches {
		return tty != ""
	}
	fd, err := unix.Open(tty, unix.O_WRONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err == nil {
		defer func() { _ = unix.Close(fd) }()
		_, err = unix.Write(fd, nil)
		return !errors.Is(err, unix.EIO)
	}
	gone := []error{unix.ENOENT, unix.ENXIO, unix.EIO, unix.EAGAIN}
	return !slices.ContainsFunc(gone, func(cause error) bool { return errors.Is(err, cause) })
}

// Inside reports whether the process's working folder is or was in one of dirs.
func Inside(pid int, dirs ...string) bool {
	at := strings.TrimSuffix(workingDir(pid), " (deleted)")
	for _, dir := range dirs {
		if paths.Within(dir, at) {
			return true
		}
	}
	return false
}

// Others lists the processes, apart from this one, that match.
func Others(match func(pid int) bool) []Process {
	var found []Process
	self := os.Getpid()
	for _, pid := range All() {
		if pid == self || !match(pid) {
			continue
		}
		id, alive := Identify(pid)
		if args := arguments(pid); alive && len(args) > 0 {
			found = append(found, Process{id, args})
		}
	}
	return found
}
