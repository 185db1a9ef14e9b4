// Package proc asks the operating system about processes and their terminals.
package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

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

// status is the part of a process's state that both systems give.
type status struct {
	parent     int
	foreground int
	started    uint64
	zombie     bool
}

// Foreground describes the program that would read what is typed into a terminal now.
type Foreground struct {
	// Leader is the foreground job's first process.
	Leader int
	// Program is the name of what runs there.
	Program string
	// Shell is whether that is an interactive shell, running no other program.
	Shell bool
	// ShellOrHelper is whether it is such a shell, or a program that the shell runs
	// for itself, from a start-up file or for its prompt.
	ShellOrHelper bool
	// LineMode is whether the terminal collects whole lines, so that no line
	// editor is active.
	LineMode bool
	// Secret is line mode with echo off, as at a passphrase prompt.
	Secret bool
}

// ForegroundOf inspects the terminal of process pid.
func ForegroundOf(pid int) (Foreground, error) {
	s, err := stat(pid)
	if err != nil {
		return Foreground{}, fmt.Errorf("cannot inspect process %d: %w", pid, err)
	}
	fg := Foreground{Leader: s.foreground, Program: "a program"}
	fg.ShellOrHelper = interactiveShell(arguments(fg.Leader))
	tty := terminalOf(pid)
	// Start-up files run their programs in the shell's own process group.
	for _, reader := range append([]int{fg.Leader}, otherReaders(fg.Leader, tty)...) {
		args := arguments(reader)
		if len(args) == 0 && reader != fg.Leader {
			continue
		}
		if len(args) > 0 {
			fg.Program = programName(args[0])
		}
		fg.Shell = interactiveShell(args)
		if !fg.Shell {
			break
		}
	}
	if mode, err := terminalMode(tty); err == nil {
		fg.LineMode = mode.Lflag&unix.ICANON != 0
		fg.Secret = fg.LineMode && mode.Lflag&unix.ECHO == 0
	}
	return fg, nil
}

func terminalMode(tty string) (*unix.Termios, error) {
	file, err := os.OpenFile(tty, os.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return unix.IoctlGetTermios(int(file.Fd()), getTermios)
}

// Terminal is the path of this process's controlling terminal, or empty.
func Terminal() string { return terminalOf(os.Getpid()) }

// programName drops the folder, a login shell's dash, and a wrapper's remark
// after the name.
func programName(arg0 string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(filepath.Base(arg0), "-"), " ")
	return name
}

// interactiveShell tells a shell at its prompt from one that runs a script.
func interactiveShell(args []string) bool {
	shells := []string{"sh", "bash", "zsh", "fish", "dash", "ash", "ksh", "mksh", "oksh", "csh", "tcsh", "nu", "elvish", "xonsh", "pwsh"}
	if len(args) == 0 {
		return false
	}
	if name := strings.TrimRight(programName(args[0]), "-.0123456789"); !slices.Contains(shells, name) && args[0] != os.Getenv("SHELL") {
		return false
	}
	takesValue := []string{"--rcfile", "--init-file", "-o", "-O", "-C", "--init-command"}
	for i := 1; i < len(args); i++ {
		switch {
		case slices.Contains(takesValue, args[i]):
			i++
		case !strings.HasPrefix(args[i], "-"):
			return false
		}
	}
	return true
}
