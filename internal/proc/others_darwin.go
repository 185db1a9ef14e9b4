package proc

import "golang.org/x/sys/unix"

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

func workingDir(pid int) string {
	const vnodePathInfo = 9 // PROC_PIDVNODEPATHINFO
	var info [2]struct {
		_    [152]byte
		path [1024]byte
	}
	if !pidInfo(pid, vnodePathInfo, &info) {
		return ""
	}
	return unix.ByteSliceToString(info[0].path[:])
}
