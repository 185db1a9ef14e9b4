package run

import (
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// Error is a program that could not start, failed, or ran out of time.
type Error struct {
	Program string
	// Code is the exit code, 128 plus the signal as in a shell, or -1 when the
	// program never started.
	Code     int
	Stderr   string
	TimedOut bool
	// Missing is set when the program is not installed.
	Missing bool
	cause   error
}

func newError(c Cmd, cause error, stderr string, timedOut bool) *Error {
	e := &Error{Program: filepath.Base(c.Name), Code: -1, Stderr: strings.TrimSpace(stderr), TimedOut: timedOut, cause: cause}
	if exit, ok := errors.AsType[*exec.ExitError](cause); ok {
		e.Code = exit.ExitCode()
		if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			e.Code = 128 + int(status.Signal())
		}
	} else if errors.Is(cause, exec.ErrNotFound) || errors.Is(cause, fs.ErrNotExist) {
		// A missing working folder gives the same errno as a missing program.
		_, found := LookPath(c.Name)
		e.Missing = !found
	}
	return e
}

func (e *Error) Error() string {
	switch {
	case e.Missing:
		return e.Program + " is not installed, or not on PATH"
	case e.TimedOut:
		return e.Program + " did not answer in time"
	case e.Stderr != "":
		return e.Program + ": " + e.Stderr
	}
	return fmt.Sprintf("%s: %v", e.Program, e.cause)
}

// ExitCode is 0 for nil, the Code of an *Error, and otherwise -1.
func ExitCode(err error) int {
	if err == nil {
		return 0
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return -1
}
