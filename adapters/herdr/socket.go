package herdr

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net"
	"path/filepath"

	"github.com/tidwall/gjson"
)

// The socket serves only where the command line has no way: events, a ping, and
// text that cannot be an argument.

type object = map[string]any

// socket follows herdr's own order.
func (b *backend) socket() string {
	if path := b.getenv("HERDR_SOCKET_PATH"); path != "" {
		return path
	}
	dir := filepath.Join(cmp.Or(b.getenv("XDG_CONFIG_HOME"), filepath.Join(b.getenv("HOME"), ".config")), "herdr")
	if session := b.getenv("HERDR_SESSION"); session != "" && session != "default" {
		dir = filepath.Join(dir, "sessions", session)
	}
	return filepath.Join(dir, "herdr.sock")
}

// open sends a request and reads its result. The connection, on which events
// may follow, closes when ctx ends.
func (b *backend) open(ctx context.Context, method string, params object) (gjson.Result, *bufio.Reader, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", b.socket())
	if err != nil {
		return gjson.Result{}, nil, cmp.Or(ctx.Err(), notRunning(b.socket()))
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	lines := bufio.NewReader(conn)
	sendErr := json.NewEncoder(conn).Encode(object{"id": "iw", "method": method, "params": params})
	line, readErr := lines.ReadString('\n')
	if errors.Join(sendErr, readErr) != nil {
		return gjson.Result{}, nil, cmp.Or(ctx.Err(), b.hung())
	}
	if problem := gjson.Get(line, "error"); problem.Exists() {
		return gjson.Result{}, nil, b.serverError(problem)
	}
	return gjson.Get(line, "result"), lines, nil
}

func (b *backend) request(ctx context.Context, method string, params object) (gjson.Result, error) {
	limited, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	result, _, err := b.open(limited, method, params)
	if err != nil && limited.Err() != nil {
		err = cmp.Or(ctx.Err(), b.hung())
	}
	return result, err
}
