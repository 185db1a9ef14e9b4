// Package run starts every subprocess of iw, so that deadlines, the inherited
// environment and the --verbose trace are decided in one place.
package run

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// grace is how long a cancelled program has between SIGTERM and SIGKILL. It is also how long iw waits for
// the output pipe to close, which a daemon started by the program may hold open.
const grace = 500 * time.Millisecond

// Cmd is a program and its arguments. No shell reads either.
type Cmd struct {
	Name string
	Args []string
	Dir  string
	// Env is the whole environment; nil means Environ().
	Env    []string
	Stdin  io.Reader
	Stdout io.Writer
	// Stderr, when nil, is kept for the Error.
	Stderr io.Writer
	// Timeout limits how long the program may run. If it is zero, only the context does.
	Timeout time.Duration
	// Files are inherited from descriptor 3 on. A lock's file passed here stays
	// locked for as long as the program outlives a killed iw.
	Files []*os.File
	// Session puts the program in a session of its own, away from the terminal
	// and its Ctrl-C.
	Session bool
	// Group puts the program in a process group of its own, so that cancelling it also stops its children.
	// Unlike Session, it keeps the terminal.
	Group bool
}

// Process is a started Cmd.
type Process struct {
	cmd    *exec.Cmd
	finish func(error) error
}

// Start starts the program. The caller must Wait for it.
func (c Cmd) Start(ctx context.Context) (*Process, error) {
	limited := ctx
	cancel := context.CancelFunc(func() {})
	if c.Timeout > 0 {
		limited, cancel = context.WithTimeout(ctx, c.Timeout)
	}
	var stderr bytes.Buffer
	cmd := c.command(limited, &stderr)

	began := time.Now()
	output, err := attachPipes(cmd)
	finish := func(err error) error {
		defer cancel()
		if errors.Is(err, exec.ErrWaitDelay) {
			err = nil
		}
		err = cmp.Or(err, output.drain())
		trace(ctx, c, time.Since(began), err)
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return newError(c, err, stderr.String(), limited.Err() != nil)
	}
	if err == nil {
		err = cmd.Start()
	}
	output.closeWriters()
	if err != nil {
		return nil, finish(err)
	}
	return &Process{cmd: cmd, finish: finish}, nil
}

// command converts c for os/exec. Error output goes to stderr unless c.Stderr is set.
func (c Cmd) command(ctx context.Context, stderr io.Writer) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.Name, c.Args...)
	cmd.Dir = c.Dir
	cmd.Env = c.Env
	cmd.ExtraFiles = c.Files
	if c.Env == nil {
		cmd.Env = Environ()
	}
	if c.Dir != "" {
		cmd.Env = With(cmd.Env, "PWD="+c.Dir)
	}
	cmd.Stdin = c.Stdin
	cmd.Stdout = c.Stdout
	cmd.Stderr = c.Stderr
	if c.Stderr == nil {
		cmd.Stderr = stderr
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: c.Session, Setpgid: c.Group}
	// SIGTERM lets git remove its lock files.
	cmd.Cancel = func() error {
		if c.Session || c.Group {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
		}
		return cmd.Process.Signal(syscall.SIGTERM)
	}
	cmd.WaitDelay = grace
	return cmd
}

// PID is the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal sends sig to the process.
func (p *Process) Signal(sig os.Signal) error { return p.cmd.Process.Signal(sig) }

// Wait returns nil, the context's error, or an *Error.
func (p *Process) Wait() error { return p.finish(p.cmd.Wait()) }

// Run starts the program and waits for it.
func (c Cmd) Run(ctx context.Context) error {
	p, err := c.Start(ctx)
	if err != nil {
		return err
	}
	return p.Wait()
}

// Output runs the program and returns its stdout, also when it fails.
func (c Cmd) Output(ctx context.Context) ([]byte, error) {
	var out bytes.Buffer
	c.Stdout = &out
	err := c.Run(ctx)
	return out.Bytes(), err
}

// Detach starts the program so that it outlives iw and holds none of iw's
// streams or its folder.
func (c Cmd) Detach(ctx context.Context) error {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer null.Close()
	c.Stdin = null
	c.Stdout = null
	c.Stderr = null
	c.Session = true
	if c.Dir == "" {
		c.Dir = "/"
	}
	p, err := c.Start(context.WithoutCancel(ctx))
	if err != nil {
		return err
	}
	go func() { _ = p.cmd.Wait() }() // leaves no zombie under a long-lived iw
	return nil
}

// Replace turns this process into the program, with the same streams. It
// returns only on failure.
func (c Cmd) Replace() error {
	cmd := exec.Command(c.Name, c.Args...)
	cmd.Dir = c.Dir
	cmd.Env = With(c.Env, "PWD="+c.Dir)
	err := cmd.Err
	if err == nil {
		err = os.Chdir(c.Dir)
	}
	if err == nil {
		err = syscall.Exec(cmd.Path, cmd.Args, cmd.Environ())
	}
	return newError(c, err, "", false)
}

// LookPath finds a program on PATH.
func LookPath(name string) (path string, found bool) {
	path, err := exec.LookPath(name)
	return path, err == nil
}
