// Package adapterkit holds what every adapter decides in the same way.
package adapterkit

import (
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/port"
)

// SubmitDelay is the pause between a paste and its Enter. An agent takes an Enter
// that comes sooner for a part of the text.
const SubmitDelay = 300 * time.Millisecond

// Tick is how often a Watch signals even if it has seen no change.
const Tick = 3 * time.Second

// Folder cleans a working folder as a backend gives it: Linux adds " (deleted)" to
// the name of a deleted one.
func Folder(dir string) string {
	if before, ok := strings.CutSuffix(dir, " (deleted)"); ok && !paths.Exists(dir) {
		return before
	}
	return dir
}

// Finish completes a workspace whose panes are listed oldest first. The user's
// own panes go before iw's, so that a dev server never becomes the first pane
// while there is another.
func Finish(w *port.Workspace, startDir string) {
	slices.SortStableFunc(w.Panes, func(a, b port.Pane) int { return min(len(a.Label), 1) - min(len(b.Label), 1) })
	if w.Bound != "" {
		return
	}
	dirs := []string{startDir}
	for _, pane := range w.Panes {
		dirs = append(dirs, pane.Dir)
	}
	for _, dir := range slices.Compact(dirs) {
		if dir == "" {
			continue
		}
		if common := git.CommonDirOf(dir); common != "" {
			w.Visits = append(w.Visits, port.Ref{Repo: common}.RepoTag())
		}
	}
}

// Tail is the last n lines of a screen, without its padding.
func Tail(screen string, n int) (text string, more bool) {
	lines := strings.Split(strings.TrimRight(screen, " \r\n"), "\n")
	more = len(lines) > n
	lines = lines[len(lines)-max(0, min(n, len(lines))):]
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \r")
	}
	return strings.Join(lines, "\n"), more
}

// Signal never blocks: if a signal is still waiting in c, the two merge.
func Signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// CheckState refuses a state that no backend keeps.
func CheckState(state port.AgentState) error {
	if slices.Contains([]port.AgentState{port.Working, port.Blocked, port.Idle, port.Unknown}, state) {
		return nil
	}
	return fault.New(fault.Usage, "Cannot report the agent state '%s'", state).WithHint("Use working, blocked, idle or unknown")
}

// CheckNames refuses a name for Annotate that a backend would read as syntax.
func CheckNames(values map[string]string) error {
	const longest = 29
	for name := range values {
		if name == "" || len(name) > longest || strings.Trim(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") != "" {
			return fault.New(fault.Usage, "Cannot attach a value named '%s' to a workspace", name).
				WithHint("Use up to %d letters, digits, '_' and '-'", longest)
		}
	}
	return nil
}
