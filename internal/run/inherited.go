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
	dir, err := os.Open("/dev/fd")
	if err != nil {
		return
	}
	defer dir.Close()
	// ReadDir examines each entry, and on macOS stops at Go's own kqueue.
	names, _ := dir.Readdirnames(0)
	for _, name := range names {
		if fd, err := strconv.Atoi(name); err == nil && fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
}
