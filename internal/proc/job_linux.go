package proc

import (
	"time"

	"golang.org/x/sys/unix"
)

// StartTime is when the process began.
func (id ID) StartTime() time.Time {
	const tick = 10 * time.Millisecond
	var uptime unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime) // which every kernel that Go supports has
	return time.Now().Add(time.Duration(id.Started)*tick - time.Duration(uptime.Nano()))
}
