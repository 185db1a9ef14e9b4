package proc

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// startUp is how long a new shell is taken to be running its start-up files.
const startUp = 10 * time.Second

// Foreground describes the program that would read what is typed into a terminal now.
type Foreground struct {
	// Leader is the foreground job's first process, whether or not the shell gave
	// that job a process group.
	Leader int
	// Program is the name of what runs there.
	Program string
	// Shell is whether that is an interactive shell, running no other program.
	Shell bool
	// ShellOrHelper is whether it is such a shell, or a program of its start-up files.
	ShellOrHelper bool
	// LineMode is whether the terminal collects whole lines, so that no line
	// editor is active.
	LineMode bool
	// Secret is line mode with echo off, as at a passphrase prompt.
	Secret bool
	// OtherSize is whether the program runs a terminal of its own, in another size than the one it is shown in.
	// An editor does, and so does a wrapper that has missed a resize.
	OtherSize bool

	// The rest is set only with Shell.

	// Editing is whether the terminal is as a line editor has it: no lines, and no echo.
	Editing bool
	// Interruptible is whether Ctrl-C would reach the shell, and end no other process.
	Interruptible bool
	// Young is whether the shell may still be in its start-up files.
	Young bool
	// CPU is the processor time that the shell has used.
	CPU time.Duration
}

// ForegroundOf inspects the terminal of process pid or, if a wrapper there passes the
// keyboard on to a terminal of its own, that one.
func ForegroundOf(pid int) (Foreground, error) {
	t, err := keyboardOf(pid)
	if err != nil {
		return Foreground{}, fmt.Errorf("cannot inspect process %d: %w", pid, err)
	}
	return t.foreground(), nil
}

// InFront reports whether what is typed into the terminal of process pane reaches the
// job that process owner belongs to: directly, or through any terminals in between.
func InFront(owner, pane int) bool {
	outermost := terminalOf(pane)
	for pid := owner; pid > 1; {
		t, err := terminalAt(pid)
		if err != nil || t.path == "" || !t.runs(pid) {
			return false
		}
		if t.path == outermost {
			return true
		}
		leader, _ := stat(t.session)
		pid = leader.parent
	}
	return false
}

// process is a member of a terminal's foreground process group.
type process struct {
	status
	pid   int
	args  []string
	input input
	wait  wait
}

// input is where a process's standard input leads.
type input int

const (
	unknownInput input = iota
	fromTerminal
	fromElsewhere
)

// wait is what a process is asleep for.
type wait int

const (
	unknownWait wait = iota
	forChild
	forInput
)

func (p process) program() string {
	if len(p.args) == 0 {
		return "a program"
	}
	return programName(p.args[0])
}

// terminal is a snapshot of a terminal and its foreground processes.
type terminal struct {
	path    string
	session int
	// group is the foreground process group, and members are its processes.
	group   int
	members []process
	// flags are the local modes, if known.
	flags uint64
	known bool
	// inner has the innerSessions.
	inner []int
}

func terminalAt(pid int) (terminal, error) {
	s, err := stat(pid)
	if err != nil {
		return terminal{}, err
	}
	t := terminal{path: terminalOf(pid), session: SessionOf(pid), group: s.foreground}
	if mode, err := terminalMode(t.path); err == nil {
		t.flags = uint64(mode.Lflag)
		t.known = true
	}
	for _, member := range All() {
		if group, err := unix.Getpgid(member); err != nil || group != t.group {
			continue
		}
		if s, err := stat(member); err == nil && !s.zombie {
			t.members = append(t.members, process{s, member, arguments(member), inputOf(member, t.path), waitOf(member)})
		}
	}
	t.inner = t.innerSessions()
	return t, nil
}

func (t terminal) has(flags uint64) bool { return t.flags&flags != 0 }

func (t terminal) member(pid int) (process, bool) {
	n := slices.IndexFunc(t.members, func(p process) bool { return p.pid == pid })
	if n < 0 {
		return process{pid: pid}, false
	}
	return t.members[n], true
}

// family is the member and its descendants in the group.
func (t terminal) family(top process) []process {
	family := []process{top}
	for _, p := range t.members {
		if p.parent == top.pid {
			family = append(family, t.family(p)...)
		}
	}
	return family
}

func (t terminal) foreground() Foreground {
	front, shell := t.front()
	fg := Foreground{Leader: front.pid, Program: front.program(), LineMode: t.has(unix.ICANON)}
	fg.Secret = fg.LineMode && !t.has(unix.ECHO)
	fg.OtherSize = len(t.inner) == 1 && !sameSize(t.path, terminalOf(t.inner[0]))
	switch {
	case shell == nil:
	case shell.pid != front.pid:
		fg.ShellOrHelper = t.isHelper(front, *shell)
	default:
		fg.Shell = true
		fg.ShellOrHelper = true
		fg.Editing = t.known && !t.has(unix.ICANON|unix.ECHO)
		fg.Interruptible = t.interruptible(front)
		fg.Young = age(front.started) < startUp
		fg.CPU = front.cpu
	}
	return fg
}

// front returns the first process of the job that has the keyboard. If that process is an interactive shell, or is
// run by one in the same process group, it also returns that shell.
//
// A shell shares its group with what its start-up files run. One without job control, such as elvish or
// PowerShell, shares it with everything that it runs.
func (t terminal) front() (front process, shell *process) {
	front, _ = t.member(t.group)
	for interactiveShell(front.args) && !t.relays(front) {
		shell = new(front)
		job, found := t.jobOf(front)
		if !found {
			break
		}
		front = job
	}
	return front, shell
}

// jobOf is the child in the shell's own group that the shell is waiting for.
func (t terminal) jobOf(shell process) (process, bool) {
	if shell.wait == forInput && !t.has(unix.ICANON) {
		return process{}, false
	}
	children := slices.DeleteFunc(slices.Clone(t.members), func(p process) bool { return p.parent != shell.pid || p.stopped })
	slices.SortFunc(children, func(a, b process) int { return cmp.Or(cmp.Compare(a.started, b.started), a.pid-b.pid) })
	for _, child := range children {
		readsKeys := func(p process) bool { return t.readsKeys(p, shell) }
		if !child.inBackground() && slices.ContainsFunc(t.family(child), readsKeys) {
			return child, true
		}
	}
	if shell.wait == forChild && len(children) > 0 {
		return children[len(children)-1], true
	}
	return process{}, false
}

// inBackground recognises a job started with "&" by a shell without job control, which
// makes the job ignore SIGINT and SIGQUIT.
func (p process) inBackground() bool { return p.deafTo(unix.SIGINT) && p.deafTo(unix.SIGQUIT) }

// readsKeys reports whether p, a descendant of the shell, reads the terminal. The helpers that draw a prompt read
// from pipes. Where p's input is unknown, it is taken for such a helper if the shell has job control and its line
// editor is active.
func (t terminal) readsKeys(p, shell process) bool {
	if p.input == unknownInput {
		return t.has(unix.ICANON) || slices.Contains([]string{"elvish", "pwsh"}, shell.program())
	}
	return p.input == fromTerminal
}

// isHelper reports whether a job in the shell's own group comes from a start-up file.
func (t terminal) isHelper(job, shell process) bool {
	return t.has(unix.ICANON) && !isOwnJob(job.args) && between(shell.started, job.started) < startUp
}

func (t terminal) interruptible(shell process) bool {
	// Without ISIG the line editor reads Ctrl-C as a key. With it, the whole group gets a signal.
	hears := func(p process) bool { return p.pid != shell.pid && !p.deafTo(unix.SIGINT) }
	return !t.has(unix.ISIG) || (!shell.ignores(unix.SIGINT) && !slices.ContainsFunc(t.members, hears))
}

// runs reports whether pid belongs to the job that has the keyboard.
func (t terminal) runs(pid int) bool {
	p, found := t.member(pid)
	if !found || p.stopped {
		return false
	}
	front, shell := t.front()
	if shell == nil {
		return true
	}
	// The other commands of a pipeline are the shell's children too.
	isPiped := p.parent == shell.pid && p.started >= front.started && !p.inBackground()
	return front.pid != shell.pid && (isPiped || slices.ContainsFunc(t.family(front), func(m process) bool { return m.pid == pid }))
}
