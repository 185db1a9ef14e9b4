package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// Lock is an exclusive flock(2) on a file, so it dies with its holder. It calls
// flock itself because a subprocess must be able to inherit the descriptor,
// which lock libraries keep private.
type Lock struct{ file *os.File }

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
	return &Lock{file}, nil
}

// Acquire waits for the lock at path until ctx ends.
func Acquire(ctx context.Context, path string) (*Lock, error) {
	for pause := time.Millisecond; ; pause = min(2*pause, 25*time.Millisecond) {
		if lock, err := TryLock(path); lock != nil || err != nil {
			return lock, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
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
	(&Lock{file}).Release()
	return errors.Is(err, unix.EWOULDBLOCK)
}

// File is the descriptor that holds the lock, for run.Cmd.Files.
func (l *Lock) File() *os.File { return l.file }

// Release frees the lock, also from subprocesses that inherited it. It may be
// called again.
func (l *Lock) Release() {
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
