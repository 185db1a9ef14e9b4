package paths

import (
	"errors"
	"io/fs"
	"syscall"
)

// Read is os.ReadFile for the small files that are read for every worktree. It
// makes four system calls where that makes ten, and never waits for a FIFO.
func Read(path string) ([]byte, error) {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NONBLOCK, 0)
	var data []byte
	if err == nil {
		defer func() { _ = syscall.Close(fd) }()
	}
	var buffer [4096]byte
	for n := 1; err == nil && n > 0; {
		if n, err = syscall.Read(fd, buffer[:]); n > 0 {
			data = append(data, buffer[:n]...)
		}
	}
	switch {
	case errors.Is(err, syscall.EINTR):
		return Read(path)
	case err != nil:
		return nil, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return data, nil
}
