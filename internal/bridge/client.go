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

// Client sends reports to a relay from inside the container, sandbox or ssh host.
type Client struct {
	socket string
	// Pane is the pane that the caller speaks for.
	Pane port.PaneID
}

// Find looks for a bridge around this process.
func Find() (Client, bool) {
	dir, found := findFolder()
	if !found {
		return Client{}, false
	}
	pane := os.Getenv(paneVariable)
	if pane == "" {
		text, _ := os.ReadFile(filepath.Join(dir, envName))
		pane = run.Getenv(strings.Fields(string(text)), paneVariable)
	}
	return Client{socket: filepath.Join(dir, socketName), Pane: port.PaneID(pane)}, true
}

// findFolder looks where the variables say, and beside this program, since the
// folder may be mounted under another path. It prefers a folder that has the socket.
func findFolder() (string, bool) {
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
		return "", false
	}
	for _, dir := range dirs {
		if paths.Exists(filepath.Join(dir, socketName)) {
			return dir, true
		}
	}
	return dirs[0], true
}

// Report is a Sink. A relay that is not there gives port.ErrUnavailable.
func (c Client) Report(ctx context.Context, kind string, state port.AgentState) error {
	req := request{Method: methodReport, Params: params{Pane: c.Pane, Source: ownSource, Agent: kind, State: state}}
	if state == port.Exited {
		req.Method = methodRelease
		req.Params.State = ""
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
