package run

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"reflect"
	"syscall"
	"time"
)

// pipe copies a program's output to a writer. The pipes of os/exec drop unread output when WaitDelay ends,
// so they would cut it short whenever iw is suspended or starved of CPU for that long.
type pipe struct {
	r, w   *os.File
	to     io.Writer
	copied chan error
}

type pipes []*pipe

// attachPipes puts a pipe in place of each of cmd's writers that is not a file.
func attachPipes(cmd *exec.Cmd) (pipes, error) {
	var all pipes
	for _, stream := range []*io.Writer{&cmd.Stdout, &cmd.Stderr} {
		to := *stream
		if _, isFile := to.(*os.File); isFile || to == nil {
			continue
		}
		if len(all) > 0 && reflect.ValueOf(to).Comparable() && to == all[0].to {
			*stream = all[0].w
			continue
		}
		r, w, err := os.Pipe()
		if err != nil {
			return all, err
		}
		p := &pipe{r: r, w: w, to: to, copied: make(chan error, 1)}
		go func() { p.copied <- p.copy() }()
		all = append(all, p)
		*stream = w
	}
	return all, nil
}

func (p *pipe) copy() error {
	defer p.r.Close()
	_, err := io.Copy(p.to, p.r)
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		return err
	}
	// The program has ended, so all that it wrote is in the pipe, which one
	// read of this size empties. The descriptor does not block.
	rest := make([]byte, 1<<20)
	n := 0
	raw, err := p.r.SyscallConn()
	if err == nil {
		err = raw.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), rest) })
	}
	if n > 0 {
		_, err = p.to.Write(rest[:n])
	}
	return err
}

// closeWriters closes iw's copies of the writing ends.
func (all pipes) closeWriters() {
	for _, p := range all {
		_ = p.w.Close()
	}
}

// drain delivers the last output of a program that has ended.
func (all pipes) drain() (err error) {
	for _, p := range all {
		_ = p.r.SetReadDeadline(time.Now().Add(grace))
	}
	for _, p := range all {
		err = errors.Join(err, <-p.copied)
	}
	return err
}
