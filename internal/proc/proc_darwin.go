package proc

import (
	"encoding/binary"
	"fmt"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	getTermios         = unix.TIOCGETA
	setTermiosAndFlush = unix.TIOCSETAF
)

// tick is the unit of a process's start.
const tick = time.Nanosecond

func age(started uint64) time.Duration { return time.Since(time.Unix(0, int64(started))) }

func stat(pid int) (status, error) {
	const (
		stoppedState = 4
		zombieState  = 5
	)
	k, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return status{}, err
	}
	return status{
		parent:     int(k.Eproc.Ppid),
		foreground: int(k.Eproc.Tpgid),
		started:    uint64(k.Proc.P_starttime.Nano()),
		zombie:     k.Proc.P_stat == zombieState,
		stopped:    k.Proc.P_stat == stoppedState,
		ignored:    uint64(k.Proc.P_sigignore),
		cpu:        cpuTime(pid),
	}, nil
}

// cpuTime is zero for another user's process.
func cpuTime(pid int) time.Duration {
	const taskInfo = 4 // PROC_PIDTASKINFO
	var info struct {
		_            [2]uint64
		user, system uint64
		_            [64]byte
	}
	// The times are in Mach's ticks, which are nanoseconds only on Intel.
	ticksPerSecond, err := unix.SysctlUint64("hw.tbfrequency")
	if err != nil || !pidInfo(pid, taskInfo, &info) {
		return 0
	}
	return time.Duration(float64(info.user+info.system) / float64(ticksPerSecond) * float64(time.Second))
}

// pidInfo is proc_pidinfo, whose wrapper needs cgo. It reports whether it has filled info.
func pidInfo[T any](pid int, flavor uintptr, info *T) bool {
	const callPIDInfo = 2
	_, _, errno := syscall.Syscall6(syscall.SYS_PROC_INFO, callPIDInfo, uintptr(pid), flavor, 0, uintptr(unsafe.Pointer(info)), unsafe.Sizeof(*info))
	return errno == 0
}

func terminalOf(pid int) string {
	k, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || k.Eproc.Tdev == -1 {
		return ""
	}
	return fmt.Sprintf("/dev/ttys%03d", unix.Minor(uint64(k.Eproc.Tdev)))
}

// arguments reads kern.procargs2: a count, the program's path, padding, and the arguments.
func arguments(pid int) []string {
	data, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(data) < 4 {
		return nil
	}
	count := int(binary.NativeEndian.Uint32(data))
	_, rest, _ := strings.Cut(string(data[4:]), "\x00")
	args := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return args[:min(count, len(args))]
}

// Without cgo, macOS shows neither another process's input nor what it waits for.

func inputOf(int, string) input { return unknownInput }

func waitOf(int) wait { return unknownWait }
