package adapterkit

import (
	"errors"
	"net"
	"syscall"
	"time"

	"github.com/iterative-works/iw/port"
)

// Forbidden is the error for a server's socket to which the system does not let iw connect.
func Forbidden(backend, cause string) error {
	return port.Fail(port.ErrUnavailable,
		"If an agent runs this, have it run iw outside its sandbox, or allow that socket in the sandbox's settings. Otherwise check who owns the socket",
		"A sandbox or the file's permissions keep iw from the socket of %s (%s)", backend, cause)
}

// NobodyListens reports whether it is certain that no server has this Unix socket.
func NobodyListens(socket string) bool {
	conn, err := net.DialTimeout("unix", socket, time.Second)
	if err == nil {
		_ = conn.Close()
	}
	return errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.ECONNREFUSED)
}
