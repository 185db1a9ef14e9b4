//go:build agents && linux

package agents

import (
	"strings"
	"time"

	"github.com/creack/pty"

	"github.com/iterative-works/iw/internal/testenv"
)

// replies are those of a common terminal to the queries for its colours and its kind.
var replies = map[string]string{
	"\x1b]10;?": "\x1b]10;rgb:dddd/dddd/dddd\x1b\\",
	"\x1b]11;?": "\x1b]11;rgb:1e1e/1e1e/1e1e\x1b\\",
	"\x1b[c":    "\x1b[?62;22c",
}

// attach shows a workspace in a terminal of the world's size, which tells its colours when asked.
func (w *world) attach(workspace string) {
	terminal := w.NewTerminal()
	if err := pty.Setsize(terminal.TTY, &pty.Winsize{Cols: w.columns, Rows: w.rows}); err != nil {
		w.t.Fatal(err)
	}
	if w.Backend == testenv.Tmux {
		terminal.Start(w.Dir, "tmux", "-S", w.Socket, "attach-session", "-t", workspace)
	} else {
		w.CLI("workspace", "focus", workspace)
		terminal.Start(w.Dir, "herdr")
	}
	go func() {
		for read := 0; w.life.Err() == nil; time.Sleep(20 * time.Millisecond) {
			output := terminal.Output()
			for _, sequence := range strings.Split(output[read:], "\x1b")[1:] {
				for query, reply := range replies {
					if strings.HasPrefix("\x1b"+sequence, query) {
						terminal.Type(reply)
					}
				}
			}
			read = len(output)
		}
	}()
	w.until("the client to ask for the colours", func() bool { return strings.Contains(terminal.Output(), "\x1b]11;?") })
}

// openAttached starts the issue without an agent, and attaches a client to it. An agent asks
// for the terminal's colours only as it starts.
func (w *world) openAttached(key string) {
	w.iw(0, "start", key, "--no-focus")
	w.attach(string(w.workspace(key).ID))
	w.sees(w.pane(key), strings.TrimSpace(testenv.Prompt))
}
