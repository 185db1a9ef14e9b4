package proc

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A hang-up signals only the session's leader, and the terminal stays until that exits.
const hangUpDetaches = false

// All lists the ids of the processes that this user can see.
func All() []int {
	procs, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	pids := make([]int, len(procs))
	for n := range procs {
		pids[n] = int(procs[n].Proc.P_pid)
	}
	return pids
}

// workingDir is proc_pidinfo(PROC_PIDVNODEPATHINFO), whose wrapper needs cgo.
func workingDir(pid int) string {
	const (
		callPIDInfo   = 2
		vnodePathInfo = 9
	)
	var info [2]struct {
		_    [152]byte
		path [1024]byte
	}
	_, _, errno := syscall.Syscall6(syscall.SYS_PROC_INFO, callPIDInfo, uintptr(pid), vnodePathInfo, 0, uintptr(unsafe.Pointer(&info)), unsafe.Sizeof(info))
	if errno != 0 {
		return ""
	}
	return unix.ByteSliceToString(info[0].path[:])
}
