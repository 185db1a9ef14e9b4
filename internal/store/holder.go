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

// codeDeadlock is the error for a lock whose holder is itself waiting for this process.
const codeDeadlock fault.Code = "deadlock"

type noticeKey struct{}

// WithWaitNotice makes every Acquire under the context call say with what it is waiting for, once it has
// waited for a second.
func WithWaitNotice(ctx context.Context, say func(format string, args ...any)) context.Context {
	return context.WithValue(ctx, noticeKey{}, say)
}

var self = sync.OnceValue(func() proc.ID {
	id, _ := proc.Identify(os.Getpid())
	return id
})

// sign writes the holder's process id into the lock file, because flock cannot tell who holds a lock. It
// skips a file whose name does not end in "lock", which has other content. The line has a fixed length,
// because truncating a file makes ext4 flush it.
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

// holderOf is the iw process that holds the lock, or that was killed while holding it. It is zero if the
// file names none.
func holderOf(path string) proc.ID {
	var id proc.ID
	line, _ := paths.Read(path)
	_, _ = fmt.Sscan(string(line), &id.PID, &id.Started)
	return id
}

// HolderLives reports whether a running iw has the lock. Unlike Held it does not try the lock,
// so it cannot make another process's TryLock fail.
func HolderLives(path string) bool { return holderOf(path).Alive() }

// checkNoDeadlock fails if the lock is held by an ancestor of this process, as when a git hook that iw
// started calls iw.
func checkNoDeadlock(path string) error {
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

// inherited reports whether this process inherited an open descriptor of the lock. Descriptors that it
// opened itself differ in having the close-on-exec flag.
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
