package proc

import "golang.org/x/sys/unix"

// Job is the foreground job of a terminal.
type Job struct {
	// Leader has no Args if it has ended.
	Leader Process
	// Raw is set when even Ctrl-C arrives as a key, as full-screen programs have it.
	Raw bool

	group int
}

// JobOf is the job that ForegroundOf describes. It is cheap enough to poll: it looks
// beyond the group's leader only if that may be a wrapper, or a shell with a job.
func JobOf(pid int) Job {
	s, err := stat(pid)
	if err != nil || s.foreground <= 0 {
		return Job{}
	}
	mode, err := terminalMode(terminalOf(pid))
	job := jobLedBy(s.foreground, s.foreground, err == nil && mode.Lflag&(unix.ICANON|unix.ISIG) == 0)
	if !job.Raw && (!interactiveShell(job.Leader.Args) || waitOf(job.group) == forInput) {
		return job
	}
	t, err := keyboardOf(pid)
	if err != nil {
		return Job{}
	}
	front, _ := t.front()
	return jobLedBy(front.pid, t.group, t.known && !t.has(unix.ICANON|unix.ISIG))
}

func jobLedBy(pid, group int, raw bool) Job {
	leader, _ := Identify(pid)
	return Job{Leader: Process{ID: leader, Args: arguments(pid)}, Raw: raw, group: group}
}

// Members lists the job's processes, apart from this one.
func (j Job) Members() []Process {
	return Others(func(pid int) bool {
		group, err := unix.Getpgid(pid)
		return err == nil && group == j.group
	})
}
