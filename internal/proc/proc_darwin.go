package proc

import (
	"encoding/binary"
	"fmt"
	"strings"
	"time"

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
	}, nil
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
