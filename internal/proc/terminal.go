package proc

import (
	"os"

	"golang.org/x/sys/unix"
)

// Session is the leader of this process's session, which lives as long as its terminal.
func Session() ID {
	leader, _ := unix.Getsid(0)
	id, _ := Identify(leader)
	return id
}

// DiscardInput drops what has been typed into the terminal and not yet read.
func DiscardInput(terminal *os.File) {
	fd := int(terminal.Fd())
	if mode, err := unix.IoctlGetTermios(fd, getTermios); err == nil {
		_ = unix.IoctlSetTermios(fd, setTermiosAndFlush, mode)
	}
}
