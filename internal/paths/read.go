package paths

import (
	"errors"
	"io/fs"
	"syscall"
)

// Read is a faster os.ReadFile, for the small files that iw reads for every worktree. It makes four system
// calls instead of ten, and does not block on a FIFO.
func Read(path string) ([]byte, error) {
	data, err := tryRead(path)
	for errors.Is(err, syscall.EINTR) {
		data, err = tryRead(path)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return data, nil
}

func tryRead(path string) ([]byte, error) {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = syscall.Close(fd) }()
	var data []byte
	var buffer [4096]byte
	for {
		n, err := syscall.Read(fd, buffer[:])
		if err != nil || n == 0 {
			return data, err
		}
		data = append(data, buffer[:n]...)
	}
}
