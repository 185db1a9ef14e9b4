package run

import (
	"os"
	"strconv"
	"syscall"
)

// WithholdInherited stops later children from inheriting the files that iw's caller left open. Call it
// before starting a process that outlives iw. Otherwise that process would keep holding the caller's
// flock, or keep the reader of the caller's pipe waiting.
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
