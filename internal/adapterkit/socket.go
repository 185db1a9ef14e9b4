package adapterkit

import (
	"errors"
	"net"
	"syscall"
	"time"
)

// NobodyListens reports whether it is certain that no server has this Unix socket.
func NobodyListens(socket string) bool {
	conn, err := net.DialTimeout("unix", socket, time.Second)
	if err == nil {
		_ = conn.Close()
	}
	return errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.ECONNREFUSED)
}
