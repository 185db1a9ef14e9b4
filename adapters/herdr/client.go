package herdr

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/adapterkit"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

// The herdr command waits for ever on a server that accepts and never answers.
// So a call that takes longer than pingAfter also sends a ping, which a server
// that is merely busy answers from another thread.
const (
	pingAfter        = 400 * time.Millisecond
	firstPingTimeout = 1500 * time.Millisecond
	laterPingTimeout = 8 * time.Second
	callTimeout      = 30 * time.Second
)

const mismatchRemedy = "Run 'herdr update', and restart herdr so that both are the same version"

var errHung = errors.New("hung")

// refusal is an error that the server gave.
type refusal struct{ code, message string }

func (r refusal) Error() string { return "herdr: " + r.message }

func refused(err error, code string) bool {
	r, ok := errors.AsType[refusal](err)
	return ok && r.code == code
}

// client talks to one server, through the herdr command or its socket.
type client struct {
	env []string
	// answered is whether the server has ever replied to this process.
	answered atomic.Bool
	// protocol is the server's protocol version, as of its last snapshot.
	protocol atomic.Int64
}

func (c *client) getenv(name string) string { return run.Getenv(c.env, name) }

// program prefers the server's own binary, whose protocol is sure to match.
func (c *client) program() string {
	if path := c.getenv("HERDR_BIN_PATH"); filepath.IsAbs(path) && paths.Exists(path) {
		return path
	}
	return "herdr"
}

// call runs a command, and gives the "result" of its reply.
func (c *client) call(ctx context.Context, args ...string) (gjson.Result, error) {
	out, err := c.output(ctx, args...)
	return gjson.Get(out, "result"), err
}

func (c *client) output(ctx context.Context, args ...string) (string, error) {
	watched, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		if run.Pause(watched, pingAfter) == nil && !c.alive(watched) {
			stop(errHung)
		}
	}()
	out, err := run.Cmd{Name: c.program(), Args: args, Env: c.env, Timeout: callTimeout}.Output(watched)
	failed, ran := errors.AsType[*run.Error](err)
	switch {
	case err == nil:
		c.answered.Store(true)
		return string(out), nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case !ran || failed.TimedOut:
		return "", c.hung()
	}
	return "", c.explain(failed, args)
}

// alive pings the server. If the ping fails early it still waits out the timeout,
// since the call may be reaching the server on a socket that iw does not know.
func (c *client) alive(ctx context.Context) bool {
	limit := firstPingTimeout
	if c.answered.Load() {
		limit = laterPingTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if _, err := c.request(ctx, "ping", object{}); err == nil {
		return true
	}
	<-ctx.Done()
	return false
}

func (c *client) explain(failed *run.Error, args []string) error {
	const usage = 2
	problem := gjson.Get(failed.Stderr, "error")
	switch {
	case failed.Missing:
		return port.Fail(port.ErrUnavailable, "Install herdr (github.com/herdrdev/herdr), or pass --backend tmux", "herdr is not installed, or not on PATH")
	case strings.Contains(failed.Stderr, "kind: PermissionDenied"):
		return adapterkit.Forbidden(backendName, "no permission for "+c.socket())
	case problem.Get("code").Exists():
		return c.serverError(problem)
	case failed.Code == usage:
		firstLine, _, _ := strings.Cut(failed.Stderr, "\n")
		return port.Fail(port.ErrUnavailable, "Run 'herdr update': iw needs herdr "+oldestVersion+" or later",
			"This herdr does not understand '%s' (%s)", strings.Join(args[:2], " "), firstLine)
	}
	return port.Fail(port.ErrUnavailable, "See what 'herdr status' says", "Cannot talk to the herdr server at %s (%v)", c.socket(), failed)
}

func (c *client) serverError(problem gjson.Result) error {
	r := refusal{problem.Get("code").String(), problem.Get("message").String()}
	switch r.code {
	case "server_not_running":
		return notRunning(c.socket())
	case "protocol_mismatch":
		cause, _, _ := strings.Cut(r.message, ";")
		return port.Fail(port.ErrUnavailable, mismatchRemedy, "herdr: %s", cause)
	case "workspace_not_found", "pane_not_found":
		return port.Fail(port.ErrNotFound, "", "%v", r)
	}
	return r
}

func (c *client) hung() error {
	return port.Fail(port.ErrUnavailable, "On a busy machine, try again. Restart it with 'herdr server stop' and 'herdr' if it stays silent",
		"The herdr server at %s does not answer", c.socket())
}

func notRunning(socket string) error {
	return port.Fail(port.ErrUnavailable, "Start it with 'herdr', or pass --backend tmux", "No herdr server is running at %s", socket)
}

func tooOld(protocol int) error {
	speaks := "an unknown protocol"
	if protocol > 0 {
		speaks = fmt.Sprint("protocol ", protocol)
	}
	return port.Fail(port.ErrUnavailable, "Run 'herdr update'", "This herdr speaks %s, and iw needs herdr %s or later", speaks, oldestVersion)
}

// safeArgument keeps herdr from taking a value for --session, --remote or --help,
// which it finds in any position. It adds a space, which herdr trims off again.
func safeArgument(value string) string {
	if strings.HasPrefix(value, "-") || value == "help" {
		return " " + value
	}
	return value
}
