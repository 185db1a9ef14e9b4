package testenv

import "golang.org/x/sys/unix"

func children(parent int) []int {
	var pids []int
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, p := range all {
		if int(p.Eproc.Ppid) == parent {
			pids = append(pids, int(p.Proc.P_pid))
		}
	}
	return pids
}
