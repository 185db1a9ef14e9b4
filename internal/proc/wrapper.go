package proc

import (
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// deepest is how many nested wrappers are followed. A wrapper, such as script, runs a shell on a terminal of its
// own and passes the keys on to it.
const deepest = 8

// keyboardOf is the terminal that gets what is typed into that of process pid.
func keyboardOf(pid int) (terminal, error) {
	t, err := terminalAt(pid)
	for depth := 0; err == nil && depth < deepest; depth++ {
		if len(t.inner) != 1 || !t.wraps(t.inner[0]) {
			break
		}
		next, gone := terminalAt(t.inner[0])
		if gone != nil {
			break
		}
		t = next
	}
	return t, err
}

// SessionsBehind lists the sessions that wrappers run behind the terminal of process
// pid, outermost first.
func SessionsBehind(pid int) []int {
	t, err := keyboardOf(pid)
	if err != nil {
		return nil
	}
	var sessions []int
	outermost := SessionOf(pid)
	for session := t.session; session > 1 && session != outermost; {
		sessions = slices.Insert(sessions, 0, session)
		leader, _ := stat(session)
		session = SessionOf(max(leader.parent, 1))
	}
	return sessions
}

// innerSessions are the sessions, each with a terminal of its own, that the foreground
// group has started and could be passing keys to.
func (t terminal) innerSessions() []int {
	if !t.known || t.has(unix.ICANON|unix.ECHO|unix.ISIG) {
		return nil
	}
	var sessions []int
	for _, pid := range All() {
		if pid == t.session || SessionOf(pid) != pid {
			continue
		}
		s, _ := stat(pid)
		if _, ours := t.member(s.parent); ours && !s.zombie && terminalOf(pid) != "" {
			sessions = append(sessions, pid)
		}
	}
	return sessions
}

// relays reports whether the member runs an inner session. Such a process is a wrapper,
// even if it has a shell's name.
func (t terminal) relays(member process) bool {
	return slices.ContainsFunc(t.inner, func(session int) bool {
		s, _ := stat(session)
		return s.parent == member.pid
	})
}

// wraps reports whether a wrapper runs the inner session, rather than an editor or an agent that has opened a
// terminal for itself. A wrapper starts along with the pane, and gives its shell the whole screen.
func (t terminal) wraps(inner int) bool {
	pane, err := stat(t.session)
	if err != nil || !sameSize(t.path, terminalOf(inner)) {
		return false
	}
	s, _ := stat(inner)
	relay, _ := t.member(s.parent)
	// Midnight Commander keeps a shell of that size behind its panels.
	if relay.program() == "mc" || slices.ContainsFunc(t.members, func(p process) bool { return isOwnJob(p.args) }) {
		return false
	}
	return relay.pid == t.session || between(pane.started, relay.started) < startUp
}

// isOwnJob recognises iw's launcher and an agent's supervisor by their hidden commands, which start with "__".
func isOwnJob(args []string) bool { return len(args) > 1 && strings.HasPrefix(args[1], "__") }

// sameSize also accepts an inner terminal that was never given a size.
func sameSize(outer, inner string) bool {
	a, errOuter := terminalSize(outer)
	b, errInner := terminalSize(inner)
	return errOuter == nil && errInner == nil && (b.Row == 0 || (a.Row == b.Row && a.Col == b.Col))
}

// RepeatResize tells the foreground job once more that its terminal has changed size. herdr resizes
// a pane just after making it, and a program that is starting up at that moment misses the signal.
func (fg Foreground) RepeatResize() {
	if group, err := unix.Getpgid(fg.Leader); err == nil && group > 1 {
		_ = unix.Kill(-group, unix.SIGWINCH) // it may have ended
	}
}

// HasKeyboardOf reports whether this process runs on the terminal of process pane, or
// on that of a wrapper there.
func HasKeyboardOf(pane int) bool {
	own := SessionOf(os.Getpid())
	return Terminal() != "" && (own == SessionOf(pane) || slices.Contains(SessionsBehind(pane), own))
}
