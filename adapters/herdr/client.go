package herdr

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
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

// program prefers the server's own binary, whose protocol is sure to match.
func (b *backend) program() string {
	if path := b.getenv("HERDR_BIN_PATH"); filepath.IsAbs(path) && paths.Exists(path) {
		return path
	}
	return "herdr"
}

// call runs a command, and gives the "result" of its reply.
func (b *backend) call(ctx context.Context, args ...string) (gjson.Result, error) {
	out, err := b.output(ctx, args...)
	return gjson.Get(out, "result"), err
}

func (b *backend) output(ctx context.Context, args ...string) (string, error) {
	watched, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		if adapterkit.Pause(watched, pingAfter) == nil && !b.alive(watched) {
			stop(errHung)
		}
	}()
	out, err := run.Cmd{Name: b.program(), Args: args, Env: b.env, Timeout: callTimeout}.Output(watched)
	failed, ran := errors.AsType[*run.Error](err)
	switch {
	case err == nil:
		b.answered.Store(true)
		return string(out), nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case !ran || failed.TimedOut:
		return "", b.hung()
	}
	return "", b.explain(failed, args)
}

// alive pings the server. If the ping fails early it still waits out the timeout,
// since the call may be reaching the server on a socket that iw does not know.
func (b *backend) alive(ctx context.Context) bool {
	limit := firstPingTimeout
	if b.answered.Load() {
		limit = laterPingTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if _, err := b.request(ctx, "ping", object{}); err == nil {
		return true
	}
	<-ctx.Done()
	return false
}

func (b *backend) explain(failed *run.Error, args []string) error {
	const usage = 2
	problem := gjson.Get(failed.Stderr, "error")
	switch {
	case failed.Missing:
		return port.Fail(port.ErrUnavailable, "Install herdr (github.com/herdrdev/herdr), or pass --backend tmux", "herdr is not installed, or not on PATH")
	case problem.Get("code").Exists():
		return b.serverError(problem)
	case failed.Code == usage:
		firstLine, _, _ := strings.Cut(failed.Stderr, "\n")
		return port.Fail(port.ErrUnavailable, "Run 'herdr update': iw needs herdr 0.7.5 or later",
			"This herdr does not understand '%s' (%s)", strings.Join(args[:2], " "), firstLine)
	}
	return port.Fail(port.ErrUnavailable, "See what 'herdr status' says", "Cannot talk to the herdr server at %s (%v)", b.socket(), failed)
}

func (b *backend) serverError(problem gjson.Result) error {
	r := refusal{problem.Get("code").String(), problem.Get("message").String()}
	switch r.code {
	case "server_not_running":
		return notRunning(b.socket())
	case "protocol_mismatch":
		cause, _, _ := strings.Cut(r.message, ";")
		return port.Fail(port.ErrUnavailable, mismatchRemedy, "herdr: %s", cause)
	case "workspace_not_found", "pane_not_found":
		return port.Fail(port.ErrNotFound, "", "%v", r)
	}
	return r
}

func (b *backend) hung() error {
	return port.Fail(port.ErrUnavailable, "On a busy machine, try again. Restart it with 'herdr server stop' and 'herdr' if it stays silent, or pass --backend tmux",
		"The herdr server at %s does not answer", b.socket())
}

func notRunning(socket string) error {
	return port.Fail(port.ErrUnavailable, "Start it with 'herdr', or pass --backend tmux", "No herdr server is running at %s", socket)
}

func tooOld(protocol int) error {
	speaks := "an unknown protocol"
	if protocol > 0 {
		speaks = fmt.Sprint("protocol ", protocol)
	}
	return port.Fail(port.ErrUnavailable, "Run 'herdr update'", "This herdr speaks %s, and iw needs %d (herdr 0.7.5) or later", speaks, oldestProtocol)
}

// safeArgument keeps herdr from taking a value for --session, --remote or --help,
// which it finds in any position. It adds a space, which herdr trims off again.
func safeArgument(value string) string {
	if strings.HasPrefix(value, "-") || value == "help" {
		return " " + value
	}
	return value
}
