package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/run"
)

// Lock is an exclusive flock(2) on a file, so it dies with its holder. It calls
// flock itself because a subprocess must be able to inherit the descriptor,
// which lock libraries keep private.
type Lock struct {
	file *os.File
	// signed is set while the file names this process as the holder.
	signed bool
}

// TryLock takes the lock at path, or returns nil if it is held.
func TryLock(path string) (*Lock, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		_ = file.Close()
		if errors.Is(err, unix.EWOULDBLOCK) {
			return nil, nil
		}
		return nil, &fs.PathError{Op: "lock", Path: path, Err: err}
	}
	if !isStillAt(file, path) { // RemoveLock came in between
		_ = file.Close()
		return TryLock(path)
	}
	lock := &Lock{file: file, signed: true}
	lock.sign(self())
	return lock, nil
}

func isStillAt(file *os.File, path string) bool {
	opened, err := file.Stat()
	if err != nil {
		return true // locking it again would fail in the same way
	}
	named, err := os.Stat(path)
	return err == nil && os.SameFile(opened, named)
}

// Deleted reports whether someone has deleted the lock's file since it was taken.
func (l *Lock) Deleted() bool { return !isStillAt(l.file, l.file.Name()) }

// RemoveLock deletes the file of a lock that is no longer needed, unless it is held.
func RemoveLock(path string) error {
	lock, err := TryLock(path)
	if lock == nil {
		return err
	}
	defer lock.Release()
	lock.signed = false // by the time of the release, the path may be another holder's
	return os.Remove(path)
}

const (
	// hookGrace is how long to wait before suspecting a deadlock. A git hook that started this process in
	// the background has ended by then.
	hookGrace = 300 * time.Millisecond
	// quietWait is how long to wait for a lock before telling the user.
	quietWait = time.Second
)

// Acquire waits for the lock at path until ctx ends. It fails if the holder is itself waiting for this
// process. See also WithWaitNotice.
func Acquire(ctx context.Context, path string) (*Lock, error) {
	began := time.Now()
	announced := false
	for pause := time.Millisecond; ; pause = min(2*pause, 25*time.Millisecond) {
		if lock, err := TryLock(path); lock != nil || err != nil {
			return lock, err
		}
		waited := time.Since(began)
		if waited > hookGrace {
			if err := checkNoDeadlock(path); err != nil {
				return nil, err
			}
		}
		if waited > quietWait && !announced {
			announced = true
			announceWait(ctx, path)
		}
		if err := run.Pause(ctx, pause); err != nil {
			return nil, err
		}
	}
}

// Held reports whether a live process holds the lock at path. It creates nothing.
func Held(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	err = unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB)
	(&Lock{file: file}).Release()
	return errors.Is(err, unix.EWOULDBLOCK)
}

// File is the descriptor that holds the lock, for run.Cmd.Files.
func (l *Lock) File() *os.File { return l.file }

// Release frees the lock, even if subprocesses have inherited it. It is safe to call more than once.
func (l *Lock) Release() {
	if l.signed {
		l.signed = false
		l.sign(proc.ID{})
	}
	_ = unix.Flock(int(l.file.Fd()), unix.LOCK_UN)
	_ = l.file.Close()
}

// Update applies change to the stored value under a lock beside the file. When
// change fails, nothing is written.
func (f File[T]) Update(ctx context.Context, change func(*T) error) error {
	lock, err := Acquire(ctx, f.Path+".lock")
	if err != nil {
		return err
	}
	defer lock.Release()
	value, _, err := f.Read()
	if err != nil {
		return err
	}
	if err := change(&value); err != nil {
		return err
	}
	return f.Write(value)
}
