package testenv

import (
	"context"
	"os"
	"strings"
	"sync"
	"syscall"

	"github.com/creack/pty"

	"github.com/iterative-works/iw/internal/run"
)

// Terminal is a pseudo-terminal of 120 by 40, with the test as its user.
type Terminal struct {
	// TTY is the side that programs get.
	TTY *os.File

	home     *Home
	keyboard *os.File
	mu       sync.Mutex
	output   strings.Builder
}

// NewTerminal opens a terminal that closes when the test ends.
func (h *Home) NewTerminal() *Terminal {
	keyboard, tty, err := pty.Open()
	check(h.t, err)
	h.t.Cleanup(func() {
		_ = tty.Close()
		_ = keyboard.Close()
	})
	check(h.t, pty.Setsize(tty, &pty.Winsize{Rows: 40, Cols: 120}))
	t := &Terminal{TTY: tty, home: h, keyboard: keyboard}
	go func() {
		buffer := make([]byte, 32<<10)
		for {
			n, err := keyboard.Read(buffer)
			t.mu.Lock()
			t.output.Write(buffer[:n])
			t.mu.Unlock()
			if err != nil {
				return
			}
		}
	}()
	return t
}

// Start runs a program in dir, with the home's Env and this as its controlling
// terminal. The channel gives its outcome. It is killed when the test ends.
func (t *Terminal) Start(dir, name string, args ...string) <-chan error {
	// A session leader gains the first terminal that it opens.
	args = append([]string{"-c", `exec "$@" <>"$0" >&0 2>&0`, t.TTY.Name(), name}, args...)
	p, err := run.Cmd{Name: "sh", Args: args, Dir: dir, Env: t.home.Env, Session: true}.Start(context.Background())
	check(t.home.t, err)
	outcome := make(chan error, 1)
	done := make(chan struct{})
	go func() {
		outcome <- p.Wait()
		close(done)
	}()
	t.home.t.Cleanup(func() {
		_ = p.Signal(syscall.SIGKILL)
		<-done
	})
	return outcome
}

// Type presses keys.
func (t *Terminal) Type(keys string) {
	_, err := t.keyboard.WriteString(keys)
	check(t.home.t, err)
}

// Output is all that programs have written so far, escape sequences included.
func (t *Terminal) Output() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.output.String()
}
