package fakeherdr

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"

	"github.com/iterative-works/iw/internal/adapterkit"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

type pane struct {
	ID, Label, Dir string
	oldIDs         []string

	agent, state string
	seq          uint64
	unseen       bool

	shell    *run.Process
	keyboard *os.File
	input    chan string
	mu       sync.Mutex
	output   strings.Builder
}

func (p *pane) start(w *workspace) {
	keyboard, tty, err := pty.Open()
	if err != nil {
		refuse("pane_failed", err.Error())
	}
	_ = pty.Setsize(tty, &pty.Winsize{Rows: 40, Cols: 120})
	env := run.With(os.Environ(), "HERDR_ENV=1", "HERDR_SOCKET_PATH="+socketPath(), "HERDR_WORKSPACE_ID="+w.ID, "HERDR_PANE_ID="+p.ID)
	// A session leader gains the first terminal that it opens.
	args := []string{"-c", `exec "$SHELL" <>"$0" >&0 2>&0`, tty.Name()}
	if p.shell, err = (run.Cmd{Name: "sh", Args: args, Dir: p.Dir, Env: env, Session: true}).Start(context.Background()); err != nil {
		refuse("pane_failed", err.Error())
	}
	p.keyboard = keyboard
	p.input = make(chan string, 1024)
	go func() {
		_ = p.shell.Wait()
		_ = tty.Close()
	}()
	go func() {
		for text := range p.input {
			_, _ = keyboard.WriteString(text)
		}
	}()
	go func() {
		buffer := make([]byte, 32<<10)
		for n, err := keyboard.Read(buffer); err == nil; n, err = keyboard.Read(buffer) {
			p.mu.Lock()
			p.output.Write(buffer[:n])
			p.mu.Unlock()
		}
	}()
}

func (p *pane) end() {
	_ = p.shell.Signal(syscall.SIGHUP)
	_ = p.keyboard.Close()
}

func (p *pane) cwd() string {
	pid := strconv.Itoa(p.shell.PID())
	if dir, err := os.Readlink("/proc/" + pid + "/cwd"); err == nil {
		return dir
	}
	out, _ := run.Cmd{Name: "lsof", Args: []string{"-a", "-d", "cwd", "-p", pid, "-Fn"}}.Output(context.Background())
	if _, dir, ok := strings.Cut(string(out), "\nn"); ok {
		return strings.TrimSuffix(dir, "\n")
	}
	return p.Dir
}

func (p *pane) describe(w *workspace) object {
	info := object{"pane_id": p.ID, "workspace_id": w.ID, "cwd": p.cwd(), "label": p.Label, "agent_status": "unknown"}
	if p.agent != "" {
		info["agent"] = p.agent
		info["agent_status"] = p.state
	}
	if titles := regexp.MustCompile("\x1b]2;(.*?)\a").FindAllStringSubmatch(p.written(), -1); titles != nil {
		info["terminal_title"] = titles[len(titles)-1][1]
	}
	if p.unseen {
		info["agent_status"] = "done"
	}
	return info
}

func (p *pane) written() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

func (p *pane) write(text string) { p.input <- text }

func (p *pane) press(key string) { p.write(adapterkit.KeyBytes(port.Key(key))) }

func (p *pane) paste(text string) {
	if out := p.written(); text != "" && strings.LastIndex(out, "\x1b[?2004h") > strings.LastIndex(out, "\x1b[?2004l") {
		text = "\x1b[200~" + text + "\x1b[201~"
	}
	p.write(text)
}

func (p *pane) prompt(text string) {
	switch {
	case p.agent == "":
		refuse("agent_not_found", "agent target "+p.ID+" not found")
	case p.state == "blocked":
		refuse("agent_blocked", "agent "+p.ID+" is blocked and requires interactive input")
	case !slices.Contains([]string{"claude", "codex", "gemini", "opencode"}, p.agent):
		refuse("agent_not_ready", "agent "+p.ID+" is not an active named agent")
	}
	p.paste(text)
	time.AfterFunc(300*time.Millisecond, func() { p.write("\r") })
}

// text is the last lines of output. Nothing here moves the cursor, so dropping
// escape sequences will do for a screen.
func (p *pane) text(rows int) string {
	plain := regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]|\r").ReplaceAllString(p.written(), "")
	lines := strings.Split(plain, "\n")
	return strings.Join(lines[max(0, len(lines)-rows):], "\n")
}
