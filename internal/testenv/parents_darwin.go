package testenv

import "golang.org/x/sys/unix"

// parents maps each process to its parent.
func parents() map[int]int {
	parent := map[int]int{}
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, p := range all {
		parent[int(p.Proc.P_pid)] = int(p.Eproc.Ppid)
	}
	return parent
}
