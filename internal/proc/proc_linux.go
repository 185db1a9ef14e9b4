package proc

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	getTermios         = unix.TCGETS
	setTermiosAndFlush = unix.TCSETSF
)

// tick is the unit of the times in /proc.
const tick = 10 * time.Millisecond

func procFile(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// statFields are the fields of /proc/PID/stat from the third on, the state.
func statFields(pid int) ([]string, error) {
	data, err := os.ReadFile(procFile(pid, "stat"))
	if err != nil {
		return nil, err
	}
	fields := strings.Fields(string(data[bytes.LastIndexByte(data, ')')+1:]))
	if len(fields) < 31 {
		return nil, errors.New("unexpected /proc format")
	}
	return fields, nil
}

func stat(pid int) (status, error) {
	fields, err := statFields(pid)
	if err != nil {
		return status{}, err
	}
	// While one thread of a program calls exec, the first shows as a zombie.
	s := status{zombie: fields[0] == "Z" && fields[17] == "1"}
	s.stopped = fields[0] == "T"
	s.parent, _ = strconv.Atoi(fields[1])
	s.foreground, _ = strconv.Atoi(fields[5])
	s.started = number(fields[19])
	s.cpu = time.Duration(number(fields[11])+number(fields[12])) * tick
	s.blocked = number(fields[29])
	s.ignored = number(fields[30])
	return s, nil
}

func number(field string) uint64 {
	n, _ := strconv.ParseUint(field, 10, 64)
	return n
}

func age(started uint64) time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &now)
	return time.Duration(now.Nano()) - between(0, started)
}

func terminalOf(pid int) string {
	const (
		firstPtsMajor = 136
		lastPtsMajor  = 143
	)
	fields, err := statFields(pid)
	if err != nil {
		return ""
	}
	device := number(fields[4])
	major := unix.Major(device)
	if major < firstPtsMajor || major > lastPtsMajor {
		return ""
	}
	return "/dev/pts/" + strconv.Itoa(int((major-firstPtsMajor)<<8+unix.Minor(device)))
}

func arguments(pid int) []string {
	data, _ := os.ReadFile(procFile(pid, "cmdline"))
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == 0 })
}

func inputOf(pid int, tty string) input {
	switch path, err := os.Readlink(procFile(pid, "fd/0")); {
	case errors.Is(err, os.ErrPermission): // sudo, for one
		return unknownInput
	case path == tty || path == "/dev/tty":
		return fromTerminal
	}
	return fromElsewhere
}

// waitOf reads the kernel function in which the process sleeps. Not every kernel tells.
func waitOf(pid int) wait {
	data, _ := os.ReadFile(procFile(pid, "wchan"))
	switch name, _, _ := strings.Cut(string(data), "."); name {
	case "do_wait", "kernel_wait4", "sigsuspend", "pipe_read", "anon_pipe_read", "pipe_wait":
		return forChild
	case "do_select", "do_sys_poll", "do_poll", "poll_schedule_timeout", "wait_woken", "n_tty_read":
		return forInput
	}
	return unknownWait
}

// All lists the ids of the processes that this user can see.
func All() []int {
	entries, _ := os.ReadDir("/proc")
	var pids []int
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}
