// Package proc asks the operating system about processes and their terminals.
package proc

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// ID names one process, and no later one that reuses its number.
type ID struct {
	PID     int    `json:"pid"`
	Started uint64 `json:"started"`
}

// Identify returns the ID of a live process.
func Identify(pid int) (ID, bool) {
	s, err := stat(pid)
	return ID{PID: pid, Started: s.started}, err == nil && !s.zombie
}

// Alive reports whether the process still runs.
func (id ID) Alive() bool {
	now, ok := Identify(id.PID)
	return ok && now == id
}

// GroupAlive reports whether a process group still has a process that this user may signal.
func GroupAlive(group int) bool { return unix.Kill(-group, 0) == nil }

// StartTime is when the process began.
func (id ID) StartTime() time.Time { return time.Now().Add(-age(id.Started)) }

// status is the part of a process's state that both systems give.
type status struct {
	parent     int
	foreground int
	started    uint64
	cpu        time.Duration
	zombie     bool
	stopped    bool
	// ignored and blocked have a bit for each signal, from the lowest up.
	ignored, blocked uint64
}

func (s status) ignores(sig unix.Signal) bool { return s.ignored&(1<<(sig-1)) != 0 }

func (s status) deafTo(sig unix.Signal) bool { return s.ignores(sig) || s.blocked&(1<<(sig-1)) != 0 }

// between is the time from one process's start to a later one's.
func between(earlier, later uint64) time.Duration { return time.Duration(later-earlier) * tick }

// askTerminal opens a terminal without making it this process's own.
func askTerminal[T any](tty string, ask func(fd int, request uint) (*T, error), request uint) (*T, error) {
	file, err := os.OpenFile(tty, os.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ask(int(file.Fd()), request)
}

func terminalMode(tty string) (*unix.Termios, error) {
	return askTerminal(tty, unix.IoctlGetTermios, getTermios)
}

func terminalSize(tty string) (*unix.Winsize, error) {
	return askTerminal(tty, unix.IoctlGetWinsize, unix.TIOCGWINSZ)
}

// Terminal is the path of this process's controlling terminal, or empty.
func Terminal() string { return terminalOf(os.Getpid()) }

// programName drops the folder, a login shell's dash, and a wrapper's remark
// after the name.
func programName(arg0 string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(filepath.Base(arg0), "-"), " ")
	return name
}
