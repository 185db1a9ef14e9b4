package proc

import "golang.org/x/sys/unix"

// Job is the foreground job of a terminal.
type Job struct {
	// Leader has no Args if it has ended.
	Leader Process
	// Raw is set when even Ctrl-C arrives as a key, as full-screen programs have it.
	Raw bool
}

// JobOf inspects the terminal of process pid. Unlike ForegroundOf, it looks at no
// other process than the job's leader.
func JobOf(pid int) Job {
	s, err := stat(pid)
	if err != nil || s.foreground <= 0 {
		return Job{}
	}
	leader, _ := Identify(s.foreground)
	mode, err := terminalMode(terminalOf(pid))
	return Job{
		Leader: Process{ID: leader, Args: arguments(leader.PID)},
		Raw:    err == nil && mode.Lflag&(unix.ICANON|unix.ISIG) == 0,
	}
}

// Members lists the job's processes, apart from this one.
func (j Job) Members() []Process {
	return Others(func(pid int) bool {
		group, err := unix.Getpgid(pid)
		return err == nil && group == j.Leader.PID
	})
}
