// Package tmux is the port over the tmux command, 3.1 and later.
package tmux

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/iterative-works/iw/internal/adapterkit"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

const backendName = "tmux"

type backend struct {
	cli  *cli
	tick time.Duration
}

// Adapter presents tmux to the program that wires it in. It has no
// InsideVariable, so in a tmux pane the user's config still decides.
func Adapter() port.Adapter {
	return port.Adapter{Name: backendName, New: func() port.Required { return newBackend(os.Environ()) }, OwnsTerminal: inPane, IsPaneID: isPaneID}
}

// NewWithEnv is the backend for a process whose environment is env. It does no I/O.
func NewWithEnv(env []string) port.Backend { return newBackend(env) }

func newBackend(env []string) *backend {
	return &backend{cli: &cli{env: env, clientEnv: lasting(env), socket: run.Getenv(env, "IW_TMUX_SOCKET")}, tick: adapterkit.Tick}
}

// location is where the environment says that the caller runs. A popup has no pane.
type location struct {
	socket, serverPID, session string
	pane                       port.PaneID
}

// here is zero outside tmux, and inside another server than the selected one.
func (c *cli) here() location {
	fields := strings.Split(run.Getenv(c.env, "TMUX"), ",")
	if len(fields) < 3 {
		return location{}
	}
	last := len(fields) - 1
	socket := strings.Join(fields[:last-1], ",")
	if c.socket != "" && c.socket != socket && c.socket != filepath.Base(socket) {
		return location{}
	}
	return location{socket, fields[last-1], "$" + fields[last], port.PaneID(run.Getenv(c.env, "TMUX_PANE"))}
}

func (b *backend) Describe() port.Info {
	inside := b.cli.here().socket != ""
	return port.Info{
		Name: backendName, Noun: "session", Inside: inside,
		Leave: "Detach from session first: Ctrl+B, D",
		Reach: func(w port.Workspace) string {
			verb := "attach"
			if inside {
				verb = "switch-client"
			}
			// tmux tries the exact name before any prefix, and this one exists.
			return run.Quote(append(append([]string{"tmux"}, b.cli.server()...), verb, "-t", w.Name)...)
		},
	}
}

// Spell puts "_" in place of the characters that tmux would replace in a session's name, or that some versions
// escape.
func (b *backend) Spell(wanted string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(`.:\$#`, r) || r == unicode.ReplacementChar || !unicode.IsPrint(r) {
			return '_'
		}
		return r
	}, wanted)
}

func (b *backend) Probe(ctx context.Context) (port.Status, error) {
	out, err := b.cli.call(ctx, nil, command{"-V"})
	if err != nil {
		return port.Status{}, err
	}
	status := port.Status{Version: strings.TrimPrefix(strings.TrimSpace(out), "tmux ")}
	if tooOld(status.Version) {
		return status, port.Fail(port.ErrUnavailable, "Upgrade tmux", "tmux %s is too old: iw needs 3.1 or later", status.Version)
	}
	status.Capabilities = port.Capabilities(b)
	_, err = b.List(ctx)
	return status, err
}

// tooOld is false for a version that it cannot read, such as "master" or "openbsd-7.4".
func tooOld(version string) bool {
	first, rest, _ := strings.Cut(strings.TrimPrefix(version, "next-"), ".")
	major, err := strconv.Atoi(first)
	return err == nil && (major < 3 || (major == 3 && strings.HasPrefix(rest, "0")))
}
