package herdr

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net"
	"path/filepath"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/adapterkit"
)

// The socket serves only where the command line has no way, or is too slow: events,
// a ping, snapshots, tokens, screens, keys, and text that cannot be an argument.

type object = map[string]any

// socket is the path of the server's socket, found by herdr's own rules.
func (c *client) socket() string {
	if path := c.getenv("HERDR_SOCKET_PATH"); path != "" {
		return path
	}
	dir := filepath.Join(cmp.Or(c.getenv("XDG_CONFIG_HOME"), filepath.Join(c.getenv("HOME"), ".config")), "herdr")
	if session := c.getenv("HERDR_SESSION"); session != "" && session != "default" {
		dir = filepath.Join(dir, "sessions", session)
	}
	return filepath.Join(dir, "herdr.sock")
}

// open sends a request and reads its result. The connection, on which events
// may follow, closes when ctx ends.
func (c *client) open(ctx context.Context, method string, params object) (gjson.Result, *bufio.Reader, error) {
	// herdr sleeps for 100 ms unless the request follows the connection at once.
	request, err := json.Marshal(object{"id": "iw", "method": method, "params": params})
	if err != nil {
		return gjson.Result{}, nil, err
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", c.socket())
	if errors.Is(err, fs.ErrPermission) {
		return gjson.Result{}, nil, adapterkit.Forbidden(backendName, err.Error())
	}
	if err != nil {
		return gjson.Result{}, nil, cmp.Or(ctx.Err(), notRunning(c.socket()))
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	_, sendErr := conn.Write(append(request, '\n'))
	lines := bufio.NewReader(conn)
	line, readErr := lines.ReadString('\n')
	if errors.Join(sendErr, readErr) != nil {
		return gjson.Result{}, nil, cmp.Or(ctx.Err(), c.hung())
	}
	if problem := gjson.Get(line, "error"); problem.Exists() {
		return gjson.Result{}, nil, c.serverError(problem)
	}
	return gjson.Get(line, "result"), lines, nil
}

func (c *client) request(ctx context.Context, method string, params object) (gjson.Result, error) {
	limited, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	result, _, err := c.open(limited, method, params)
	if err != nil && limited.Err() != nil {
		err = cmp.Or(ctx.Err(), c.hung())
	}
	return result, err
}
