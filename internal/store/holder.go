package store

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/proc"
)

// codeDeadlock is a lock whose holder waits for this very process.
const codeDeadlock fault.Code = "deadlock"

type noticeKey struct{}

// WithWaitNotice has each Acquire under the context say, once it has waited for a
// second, what it waits for.
func WithWaitNotice(ctx context.Context, say func(format string, args ...any)) context.Context {
	return context.WithValue(ctx, noticeKey{}, say)
}

var self = sync.OnceValue(func() proc.ID {
	id, _ := proc.Identify(os.Getpid())
	return id
})

// sign writes the holder into the lock's file, since flock cannot be asked for it.
// A file that is not named as a lock has content of its own. The line has a fixed
// length, because truncating a file makes ext4 flush it.
func (l *Lock) sign(holder proc.ID) {
	if !strings.HasSuffix(l.file.Name(), "lock") {
		return
	}
	file, err := os.OpenFile(l.file.Name(), os.O_WRONLY, 0)
	if err != nil {
		return
	}
	defer file.Close()
	_, _ = fmt.Fprintf(file, "%10d %20d\n", holder.PID, holder.Started)
}

// holderOf is the iw that holds the lock, or that held it when it was killed. It is
// zero if nobody has signed.
func holderOf(path string) proc.ID {
	var id proc.ID
	line, _ := paths.Read(path)
	_, _ = fmt.Sscan(string(line), &id.PID, &id.Started)
	return id
}

// checkCanEnd refuses a wait for a lock that is held by what runs this process, as
// when a git hook calls iw.
func checkCanEnd(path string) error {
	const hint = "If a git hook runs this command, move it to hooks.setup, or run it in the background with &"
	switch holder := holderOf(path); {
	case holder.PID == 0:
	case holder.IsAncestor():
		return fault.New(codeDeadlock, "This command runs inside '%s', which holds the lock that it needs: %s", holder.Title(), path).WithHint(hint)
	case !holder.Alive() && inherited(path):
		return fault.New(codeDeadlock, "This command runs inside an interrupted iw's git, which holds the lock that it needs: %s", path).WithHint(hint)
	}
	return nil
}

// inherited reports whether this process was started with the lock open. Its own
// descriptors are told apart by being closed on exec.
func inherited(path string) bool {
	var lock unix.Stat_t
	if unix.Stat(path, &lock) != nil {
		return false
	}
	// iw passes its locks from descriptor 3 on, and shells keep theirs from 10 on.
	for fd := 3; fd < 10; fd++ {
		var open unix.Stat_t
		if unix.Fstat(fd, &open) != nil || open.Dev != lock.Dev || open.Ino != lock.Ino {
			continue
		}
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
		if err == nil && flags&unix.FD_CLOEXEC == 0 {
			return true
		}
	}
	return false
}

func announceWait(ctx context.Context, path string) {
	say, wanted := ctx.Value(noticeKey{}).(func(string, ...any))
	if !wanted {
		return
	}
	who := "another iw, or a git that one left running,"
	if holder := holderOf(path); holder.Alive() {
		who = fmt.Sprintf("'%s' (process %d)", holder.Title(), holder.PID)
	}
	say("Waiting for %s to release %s...", who, path)
}
