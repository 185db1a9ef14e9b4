package hooks

import (
	"context"
	"os"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"github.com/iterative-works/iw/internal/run"
)

// Log is the file that holds setup's output.
func (s StateDir) Log() string { return s.path("setup.log") }

// teeToLog returns a terminal whose output shows on stdout and is added to the
// log, so that steps keep their colours and progress bars. The copying is done
// by a process of its own, because a server that a step leaves in the
// background must still be able to write after the launcher has gone. Where any
// of this fails, steps write straight to stdout.
func (s StateDir) teeToLog(ctx context.Context) (output *os.File, finish func()) {
	direct := func() (*os.File, func()) { return os.Stdout, func() {} }
	log, err := os.OpenFile(s.Log(), os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return direct()
	}
	log.Close()
	master, slave, err := pty.Open()
	if err != nil {
		return direct()
	}
	defer master.Close()
	_ = pty.InheritSize(os.Stdout, master)
	_, _ = term.MakeRaw(int(slave.Fd())) // the real terminal translates newlines
	tee, err := run.Cmd{Name: "tee", Args: []string{"-a", s.Log()}, Dir: "/", Stdin: master, Stdout: os.Stdout, Session: true}.
		Start(context.WithoutCancel(ctx))
	if err != nil {
		slave.Close()
		return direct()
	}
	return slave, func() {
		slave.Close()
		drained := make(chan error, 1)
		go func() { drained <- tee.Wait() }()
		select {
		case <-drained:
		case <-time.After(300 * time.Millisecond):
		}
	}
}
