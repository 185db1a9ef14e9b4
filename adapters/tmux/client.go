package tmux

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/adapterkit"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

// callTimeout is long because a new server first runs the user's configuration.
const callTimeout = 15 * time.Second

var (
	errNoServer = errors.New("no tmux server is running")
	// errLost is a server that exited, as it does with its last session, while
	// the client was connecting.
	errLost = errors.New("the tmux server exited")
)

// command is a tmux command and its arguments, as tmux is to receive them.
type command []string

// cli runs the tmux program against one server.
type cli struct {
	// env is the caller's, and clientEnv what tmux gets of it.
	env, clientEnv []string
	// socket is a name for -L, an absolute path for -S, or empty.
	socket string
}

func (c *cli) server() []string {
	if c.socket == "" {
		return nil
	}
	if filepath.IsAbs(c.socket) {
		return []string{"-S", c.socket}
	}
	return []string{"-L", c.socket}
}

// client is a tmux command that runs in /, because a new server keeps the working folder of its first client.
func (c *cli) client(args ...string) run.Cmd {
	return run.Cmd{Name: "tmux", Args: append(c.server(), args...), Dir: "/", Env: c.clientEnv}
}

// call runs the commands in one process, up to the first that fails.
func (c *cli) call(ctx context.Context, stdin io.Reader, commands ...command) (string, error) {
	args := []string{"-u"} // under LANG=C, tabs and non-ASCII would come back as _
	for i, words := range commands {
		if i > 0 {
			args = append(args, ";")
		}
		for _, word := range words {
			if before, ok := strings.CutSuffix(word, ";"); ok {
				word = before + `\;`
			}
			args = append(args, word)
		}
	}
	var stderr bytes.Buffer
	cmd := c.client(args...)
	cmd.Stdin = stdin
	cmd.Stderr = &stderr
	cmd.Timeout = callTimeout
	out, err := cmd.Output(ctx)
	return string(out), explain(err, strings.TrimSpace(stderr.String()))
}

func explain(err error, stderr string) error {
	says := func(text string) bool { return strings.Contains(stderr, text) }
	failed, ran := errors.AsType[*run.Error](err)
	switch {
	case err == nil && !strings.HasPrefix(stderr, "error creating "): // which exits 0
		return nil
	case err != nil && !ran:
		return err
	case ran && failed.Missing:
		return port.Fail(port.ErrUnavailable, "Install tmux: apt install tmux, or brew install tmux", "tmux is not installed, or not on PATH")
	case ran && failed.TimedOut:
		return port.Fail(port.ErrUnavailable, "See whether 'tmux list-sessions' answers", "The tmux server did not answer in %s", callTimeout)
	case says("no server running on"), says("error connecting to") && says("(No such file or directory)"):
		return errNoServer
	case says("server exited"), says("lost server"):
		return errLost
	case says("error connecting to") && (says("(Operation not permitted)") || says("(Permission denied)")):
		return adapterkit.Forbidden(backendName, stderr)
	case says("error connecting to"), says("error creating"), says("couldn't create"), says("couldn't read directory"), says("unsafe permissions"):
		return port.Fail(port.ErrUnavailable, "Check that socket's folder, TMUX_TMPDIR and IW_TMUX_SOCKET", "tmux: %s", stderr)
	case says("protocol version mismatch"):
		return port.Fail(port.ErrUnavailable, "Use the tmux that started the server, or restart the server", "tmux: %s", stderr)
	case says("can't find "), says("no such pane"), says("no such session"), says("no current target"):
		return port.Fail(port.ErrNotFound, "", "tmux: %s", stderr)
	case stderr != "":
		return fmt.Errorf("tmux: %s", stderr)
	}
	return err
}

// literal is text for an argument in which tmux expands formats. tmux leaves a
// run of # before [ as it is, taking it for a style.
func literal(text string) string {
	var out strings.Builder
	for i := range len(text) {
		if text[i] == '#' && !strings.HasPrefix(strings.TrimLeft(text[i:], "#"), "[") {
			out.WriteByte('#')
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

// when runs the commands if the format is true for the target. The server does
// both in one step, so no other client comes between.
func when(target, format string, commands ...command) command {
	words := command{"if-shell", "-F"}
	if target != "" {
		words = append(words, "-t", target)
	}
	return append(words, format, script(commands))
}

// script writes commands in tmux's own language, in which an octal escape is
// the one form that every version takes literally.
func script(commands []command) string {
	var out strings.Builder
	for i, words := range commands {
		if i > 0 {
			out.WriteString("; ")
		}
		for _, word := range words {
			out.WriteByte('"')
			for _, c := range []byte(word) {
				if c < ' ' || c > '~' || strings.IndexByte(`"\$#~;`, c) >= 0 {
					fmt.Fprintf(&out, `\%03o`, c)
				} else {
					out.WriteByte(c)
				}
			}
			out.WriteString(`" `)
		}
	}
	return out.String()
}
