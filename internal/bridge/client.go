package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

// Failures of a bridge.
const (
	codeRefused fault.Code = "bridge_refused"
	codeFailed  fault.Code = "bridge_failed"
)

// Client is the far side's way to a relay.
type Client struct {
	socket string
	// Pane is the pane that the caller speaks for.
	Pane port.PaneID
}

// Find looks for a bridge around this process: where the variables say, and
// beside the program, which is a reporter wherever its folder was mounted.
func Find() (Client, bool) {
	var dirs []string
	if dir := os.Getenv(dirVariable); dir != "" {
		dirs = append(dirs, dir)
	}
	if socket := os.Getenv(socketVariable); filepath.Base(socket) == socketName {
		dirs = append(dirs, filepath.Dir(socket))
	}
	if self, err := os.Executable(); err == nil && paths.Exists(filepath.Join(filepath.Dir(self), socketName)) {
		dirs = append(dirs, filepath.Dir(self))
	}
	if len(dirs) == 0 {
		return Client{}, false
	}
	dir := dirs[0]
	for _, candidate := range dirs {
		if paths.Exists(filepath.Join(candidate, socketName)) {
			dir = candidate
			break
		}
	}
	pane := os.Getenv(paneVariable)
	if pane == "" {
		text, _ := os.ReadFile(filepath.Join(dir, envName))
		pane = run.Getenv(strings.Fields(string(text)), paneVariable)
	}
	return Client{socket: filepath.Join(dir, socketName), Pane: port.PaneID(pane)}, true
}

// Report is a Sink. A relay that is not there gives port.ErrUnavailable.
func (c Client) Report(ctx context.Context, kind string, state port.AgentState) error {
	req := request{Method: methodReport, Params: params{Pane: c.Pane, Source: ownSource, Agent: kind, State: state}}
	if state == port.Exited {
		req.Method, req.Params.State = methodRelease, ""
	}
	return c.send(ctx, req)
}

func (c Client) send(ctx context.Context, req request) error {
	limited, cancel := context.WithTimeout(ctx, sinkLimit+idleLimit)
	defer cancel()
	req.ID = "iw"
	var answer reply
	conn, err := new(net.Dialer).DialContext(limited, "unix", c.socket)
	if err == nil {
		defer conn.Close()
		context.AfterFunc(limited, func() { _ = conn.Close() })
		err = errors.Join(json.NewEncoder(conn).Encode(req), json.NewDecoder(io.LimitReader(conn, maxMessage)).Decode(&answer))
	}
	switch {
	case err != nil:
		return cmp.Or(ctx.Err(), port.Fail(port.ErrUnavailable, "Mount the folder that "+dirVariable+" names, while its 'iw bridge' runs",
			"The bridge at %s does not answer: %s", c.socket, err))
	case answer.Error == nil:
		return nil
	case answer.Error.Code == port.ErrUnavailable.Error():
		return port.Fail(port.ErrUnavailable, "Run 'iw doctor' outside the bridge", "Beyond the bridge, %s", answer.Error)
	}
	return fault.New(codeRefused, "The bridge refused the report: %w", answer.Error)
}
