package hooks

import (
	"bytes"
	"context"
	"os"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/store"
)

// claim takes the job that was posted with stub, and returns once every copy of
// the launcher line has been removed from the terminal's input. It finds
// nothing if another launcher was first.
func (s StateDir) claim(ctx context.Context, slot, stub string) (job posted, won bool, err error) {
	input := int(os.Stdin.Fd())
	var cooked *term.State
	err = s.locked(ctx, slot, func() error {
		var err error
		job, won, err = s.pending(slot).Read()
		if err != nil || job.Stub != stub {
			won = false
			return err
		}
		if ctx.Err() != nil { // the sender's Ctrl-C: it types the line again
			return ctx.Err()
		}
		if err := s.recordLauncher(slot, &job); err != nil {
			return err
		}
		// The rename makes the sender type the sentinel. Raw mode keeps that from being echoed.
		cooked, _ = term.MakeRaw(input)
		return os.Rename(s.pending(slot).Path, s.claimed(slot).Path)
	})
	if cooked != nil {
		if err == nil {
			discardThrough(input, sentinel(stub), func() bool { return store.Held(stub) })
		}
		_ = term.Restore(input, cooked)
	}
	return job, won && err == nil, err
}

// recordLauncher notes this process in the job, and in the setup that it is
// about to run. It needs the slot's lock.
func (s StateDir) recordLauncher(slot string, job *posted) error {
	job.Terminal = proc.Session()
	job.Launcher, _ = proc.Identify(os.Getpid())
	if err := s.pending(slot).Write(*job); err != nil {
		return err
	}
	if !job.setsUp() {
		return nil
	}
	return s.beginSetup()
}

// discardThrough reads input up to the end of the line that holds mark. It gives
// up after a silence, once the sender is no longer there to type the mark.
func discardThrough(input int, mark string, senderAlive func() bool) {
	const silence = 2 * time.Second
	var line []byte
	b := make([]byte, 1)
	senderGone := false
	for {
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(input), Events: unix.POLLIN}}, int(silence.Milliseconds()))
		if err == unix.EINTR {
			continue
		}
		if err != nil || (ready == 0 && senderGone) {
			return
		}
		if ready == 0 {
			senderGone = !senderAlive()
			continue
		}
		if n, err := unix.Read(input, b); n < 1 && err != unix.EINTR {
			return
		}
		line = append(line, b[0])
		if b[0] == '\r' || b[0] == '\n' {
			if bytes.Contains(line, []byte(mark)) {
				return
			}
			line = line[:0]
		}
	}
}
