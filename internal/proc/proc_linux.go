package proc

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const getTermios, setTermiosAndFlush = unix.TCGETS, unix.TCSETSF

func procFile(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// statFields are the fields of /proc/PID/stat from the third on, the state.
func statFields(pid int) ([]string, error) {
	data, err := os.ReadFile(procFile(pid, "stat"))
	if err != nil {
		return nil, err
	}
	fields := strings.Fields(string(data[bytes.LastIndexByte(data, ')')+1:]))
	if len(fields) < 20 {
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
	s.parent, _ = strconv.Atoi(fields[1])
	s.foreground, _ = strconv.Atoi(fields[5])
	s.started, _ = strconv.ParseUint(fields[19], 10, 64)
	return s, nil
}

func terminalOf(pid int) string {
	const firstPtsMajor, lastPtsMajor = 136, 143
	fields, err := statFields(pid)
	if err != nil {
		return ""
	}
	device, _ := strconv.ParseUint(fields[4], 10, 64)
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

// otherReaders are the other processes of leader's group that have tty as
// their input. A prompt's background helpers read from pipes, and are left out.
func otherReaders(leader int, tty string) []int {
	var readers []int
	for _, pid := range All() {
		if group, err := unix.Getpgid(pid); err != nil || group != leader || pid == leader {
			continue
		}
		if input, _ := os.Readlink(procFile(pid, "fd/0")); input == tty || input == "/dev/tty" {
			readers = append(readers, pid)
		}
	}
	return readers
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
