package hooks

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/proc"
)

const (
	minRetypeGap = 400 * time.Millisecond
	maxRetypeGap = 5 * time.Second
	// redraw is the time that a line editor gets to show a new prompt after Ctrl-C.
	redraw = 100 * time.Millisecond
	// idleCPU is what a shell may compute and still count as waiting.
	idleCPU = 50 * time.Millisecond
)

// PaneHistory is what may be on a pane's command line.
type PaneHistory string

const (
	// UsedPane may hold anything, in any editing mode.
	UsedPane PaneHistory = ""
	// NewPane may hold what the user has typed ahead.
	NewPane PaneHistory = "new"
	// UnseenPane is new, and nobody is being taken there.
	UnseenPane PaneHistory = "unseen"
)

// move is what the sender does next.
type move int

const (
	hold move = iota
	// interrupt presses Ctrl-C, which gives an empty line whatever the key map.
	interrupt
	// The other moves type the launcher line: at once, after Ctrl-U (which works without a line editor), after
	// Ctrl-E and Ctrl-U, or after switching to vi's insert mode.
	typeLine
	killAndType
	clearAndType
	insertAndType
)

// typist decides when and how the launcher line is typed. It does no I/O.
type typist struct {
	history PaneHistory
	// tries counts the lines typed, and interrupted is whether Ctrl-C has followed the last.
	tries, interrupts int
	interrupted       bool
	notBefore         time.Time
	// seen is the pane at the start of the time in which it has not changed.
	seen  proc.Foreground
	since time.Time
}

// next chooses a move for the pane's present state, and assumes that the caller makes it.
func (t *typist) next(fg proc.Foreground, now time.Time) move {
	unchanged := t.observe(fg, now)
	if now.Before(t.notBefore) || !ready(fg, unchanged) {
		return hold
	}
	m := t.choose(fg, unchanged)
	switch m {
	case hold:
	case interrupt:
		t.interrupted = true
		t.interrupts++
		t.notBefore = now.Add(redraw)
	default:
		t.interrupted = false
		t.notBefore = now.Add(min(minRetypeGap<<min(t.tries, 8), maxRetypeGap))
		t.tries++
		if fg.Editing { // the line may be running
			t.since = now
		}
	}
	return m
}

// observe returns how long the pane has been as it is now, and its shell idle.
func (t *typist) observe(fg proc.Foreground, now time.Time) time.Duration {
	was := t.seen
	same := fg.Leader == was.Leader && fg.Shell == was.Shell && fg.LineMode == was.LineMode && fg.Secret == was.Secret && fg.Editing == was.Editing
	if !same || t.since.IsZero() || fg.CPU-was.CPU > idleCPU {
		t.seen = fg
		t.since = now
	}
	return now.Sub(t.since)
}

// promptSign matches what a shell's prompt has and a question lacks. It also matches iw's launcher line, because
// that is only typed where there is no question.
var promptSign = regexp.MustCompile(`[$#%>❯➜→λ»](?:\s|$)|/iw-\d+/run-`)

// isQuestion reports whether a shell's last row asks the user something. A shell whose line editor is active is
// usually at its prompt, so the row must then also look like a question. fish asks with its line editor active.
func isQuestion(lastRow string, editing bool) bool {
	row := strings.TrimSpace(lastRow)
	asks := !editing || questionSign.MatchString(row)
	return row == "read>" || (row != "" && asks && !promptSign.MatchString(row))
}

var questionSign = regexp.MustCompile(`(?i)\w\?$|[\[(]y(?:es)?/no?[\])]`)

// ready reports whether a shell would read a line typed now. A shell that has a line editor but is still in line
// mode is running its start-up files, where a passphrase prompt could yet read the line. It must therefore stay
// unchanged for longer than sh or dash, which have no line editor.
func ready(fg proc.Foreground, unchanged time.Duration) bool {
	settle := 2 * time.Second
	if slices.Contains([]string{"sh", "dash"}, fg.Program) {
		settle = 200 * time.Millisecond
	}
	if !fg.LineMode {
		settle = redraw // a one-key question may be yet to show
	}
	return fg.Shell && !fg.Secret && (fg.Editing || unchanged >= settle)
}

func (t *typist) choose(fg proc.Foreground, unchanged time.Duration) move {
	first := t.tries == 0
	switch {
	case first && t.history == UnseenPane:
		return typeLine
	case (first && t.history == NewPane) || !fg.Editing:
		return killAndType
	case !fg.Interruptible:
		return clearAndType
	case t.interrupted && t.interrupts%2 == 1:
		return insertAndType
	case t.interrupted: // in a terminal that a crash left raw, Backspace may erase nothing
		return typeLine
	case unchanged >= t.patience(fg):
		return interrupt
	}
	return hold
}

// patience is how long a line editor must have been idle before Ctrl-C, which would
// cut a start-up file short, or end a launcher that is just starting.
func (t *typist) patience(fg proc.Foreground) time.Duration {
	switch {
	case t.tries > 0:
		return 2 * time.Second
	case fg.Young:
		return 500 * time.Millisecond
	}
	return 0
}
