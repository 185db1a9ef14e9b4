package proc

import (
	"encoding/binary"
	"fmt"
	"strings"

	"golang.org/x/sys/unix"
)

const getTermios, setTermiosAndFlush = unix.TIOCGETA, unix.TIOCSETAF

func stat(pid int) (status, error) {
	const zombieState = 5
	k, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return status{}, err
	}
	return status{
		parent:     int(k.Eproc.Ppid),
		foreground: int(k.Eproc.Tpgid),
		started:    uint64(k.Proc.P_starttime.Nano()),
		zombie:     k.Proc.P_stat == zombieState,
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

// otherReaders finds none: without cgo, macOS does not show another process's
// input, so only the foreground job's leader is judged.
func otherReaders(int, string) []int { return nil }
