package run

import (
	"os"
	"strconv"
	"syscall"
)

// WithholdInherited keeps the files that iw's caller left open from every later
// child. Call it before starting one that outlives iw: that would hold the
// caller's flock, or keep the reader of its pipe waiting, for as long as it lives.
func WithholdInherited() {
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
}
