// Package herdr is the port over the herdr command, protocol 17 and later.
package herdr

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/adapterkit"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

const backendName = "herdr"

// oldestProtocol has everything that the adapter uses: worktrees came with 10,
// and notifications and pane labels with 17.
const oldestProtocol = 17

// Before 0.8, herdr may lose a prompt's Enter, and moves focus when a workspace closes.
const oldestMinor = 8

// oldestVersion is the oldest herdr that iw supports.
var oldestVersion = fmt.Sprintf("0.%d.0", oldestMinor)

// source is iw's name in what it reports to herdr.
const source = "custom:iw"

type backend struct {
	client *client
	tick   time.Duration
	// unselected is set if the caller's environment selects a different server from this one.
	unselected bool
}

// Adapter presents herdr to the program that wires it in.
func Adapter() port.Adapter {
	return port.Adapter{
		Name:           backendName,
		New:            func() port.Required { return newBackend(os.Environ()) },
		InsideVariable: insideVariable,
		IsPaneID:       isPaneID,
	}
}

func insideVariable(getenv func(string) string) string {
	if getenv("HERDR_ENV") == "1" {
		return "HERDR_ENV"
	}
	return ""
}

// NewWithEnv is the backend for a process whose environment is env. It does no I/O.
func NewWithEnv(env []string) port.Backend { return newBackend(env) }

func newBackend(env []string) *backend {
	// herdr would take an empty socket path literally.
	unset := func(name string) bool { return name == "HERDR_SOCKET_PATH" && run.Getenv(env, name) == "" }
	return &backend{client: &client{env: run.Without(run.Without(env, unset), run.TiesToRepo)}, tick: adapterkit.Tick}
}

func (b *backend) inside() bool { return insideVariable(b.client.getenv) != "" }

func (b *backend) Describe() port.Info {
	return port.Info{
		Name: backendName, Noun: "workspace", Inside: b.inside(),
		Leave: "Switch to another workspace first",
		Reach: b.reach,
	}
}

func (b *backend) reach(w port.Workspace) string {
	focus := run.Quote("herdr", "workspace", "focus", w.ID)
	if b.inside() {
		return focus
	}
	if b.unselected {
		selector := "HERDR_SOCKET_PATH=" + run.Quote(b.client.socket()) + " "
		return selector + focus + " && " + selector + "herdr"
	}
	return focus + " && herdr"
}

// Spell changes only what the command line or the sidebar could misread.
func (b *backend) Spell(wanted string) string {
	if rest, ok := strings.CutPrefix(wanted, "-"); ok {
		wanted = "_" + rest
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == unicode.ReplacementChar {
			return '_'
		}
		return r
	}, wanted)
}

func (b *backend) Probe(ctx context.Context) (port.Status, error) {
	out, err := b.client.output(ctx, "status", "--json")
	if err != nil {
		return port.Status{Socket: b.client.socket()}, err
	}
	status, err := parseStatus(gjson.Parse(out))
	if err == nil {
		status.Capabilities = port.Capabilities(b)
	}
	return status, err
}

// parseStatus reads `herdr status`, which exits 0 whatever it finds.
func parseStatus(reply gjson.Result) (port.Status, error) {
	client := reply.Get("client")
	server := reply.Get("server")
	own := int(client.Get("protocol").Int())
	status := port.Status{
		Version:  cmp.Or(server.Get("version").String(), client.Get("version").String()),
		Socket:   server.Get("socket").String(),
		Protocol: cmp.Or(int(server.Get("protocol").Int()), own),
	}
	var minor int
	if _, err := fmt.Sscanf(status.Version, "0.%d", &minor); err == nil && minor < oldestMinor {
		status.Oldest = oldestVersion
	}
	switch {
	case status.Protocol < oldestProtocol:
		return status, tooOld(status.Protocol)
	case !server.Get("running").Bool():
		return status, notRunning(status.Socket)
	case status.Protocol != own:
		return status, port.Fail(port.ErrUnavailable, mismatchRemedy,
			"The herdr command speaks protocol %d, and its server %d", own, status.Protocol)
	}
	return status, nil
}

func (b *backend) Notify(ctx context.Context, title, body string) error {
	args := []string{"notification", "show", safeArgument(adapterkit.Line(title))}
	if body != "" {
		args = append(args, "--body", safeArgument(adapterkit.Line(body)))
	}
	// "shown": false is the user's own setting, and no failure.
	_, err := b.client.call(ctx, args...)
	return err
}

// Annotate sets the workspace's token iw_NAME, for use in the sidebar's rows.
func (b *backend) Annotate(ctx context.Context, ref port.Ref, values map[string]string) error {
	if err := adapterkit.CheckNames(values); err != nil || len(values) == 0 {
		return err
	}
	w, err := b.resolve(ctx, ref)
	if err != nil {
		return err
	}
	tokens := map[string]string{}
	for name, value := range values {
		tokens["iw_"+name] = adapterkit.Line(value)
	}
	return b.client.setTokens(ctx, w.ID, tokens)
}
