// Package fakeherdr stands in for herdr 0.8.2 where that is not installed: a
// server with real shells, and the commands that iw uses. It has herdr's
// quirks, and passes the tests that the real one passes.
package fakeherdr

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/term"
)

type object = map[string]any

const (
	version  = "0.8.2"
	protocol = 20
)

// Main acts as herdr and exits, if the test binary was started under that name.
// Call it first in TestMain.
func Main() {
	if filepath.Base(os.Args[0]) == "herdr" {
		os.Exit(command(os.Args[1:]))
	}
}

func socketPath() string {
	if path := os.Getenv("HERDR_SOCKET_PATH"); path != "" {
		return path
	}
	return filepath.Join(os.Getenv("XDG_CONFIG_HOME"), "herdr", "herdr.sock")
}

func command(args []string) int {
	// herdr finds its global options anywhere, even in place of a text.
	if slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--session") || arg == "--remote" }) {
		return fail(2, "error: invalid global option")
	}
	switch strings.Join(args, " ") {
	case "":
		return attach()
	case "server":
		return fail(1, serve().Error())
	case "status --json":
		_, err := ask("ping", nil)
		server := object{"running": err == nil, "socket": socketPath()}
		if err == nil {
			server["version"] = version
			server["protocol"] = protocol
		}
		_ = json.NewEncoder(os.Stdout).Encode(object{"client": object{"version": version, "protocol": protocol}, "server": server})
		return 0
	}
	reply, err := ask("cli", object{"args": args, "caller": os.Getenv("HERDR_PANE_ID")})
	text := reply.Get("result.text")
	switch {
	case err != nil:
		return fail(1, `{"error":{"code":"server_not_running","message":"no herdr server is running"}}`)
	case reply.Get("error.code").String() == "usage":
		return fail(2, reply.Get("error.message").String())
	case reply.Get("error").Exists():
		return fail(1, reply.Raw)
	case text.Exists():
		fmt.Print(text.String())
	default:
		fmt.Println(reply.Raw)
	}
	return 0
}

func fail(code int, message string) int {
	fmt.Fprintln(os.Stderr, message)
	return code
}

// ask has no deadline, like the real command.
func ask(method string, params object) (gjson.Result, error) {
	conn, err := net.Dial("unix", socketPath())
	if err != nil {
		return gjson.Result{}, err
	}
	defer conn.Close()
	if err := json.NewEncoder(conn).Encode(object{"method": method, "params": params}); err != nil {
		return gjson.Result{}, err
	}
	line, err := bufio.NewReader(conn).ReadString('\n')
	return gjson.Parse(line), err
}

// attach shows an empty screen until Ctrl-B, Q.
func attach() int {
	if os.Getenv("HERDR_ENV") == "1" {
		return fail(1, "error: nested herdr is disabled by default")
	}
	if _, err := term.MakeRaw(0); err != nil {
		return fail(101, "thread 'main' panicked: failed to initialize terminal")
	}
	fmt.Print("\x1b[?1049h")
	var typed []byte
	for key := make([]byte, 1); !strings.HasSuffix(string(typed), "\x02q"); typed = append(typed, key...) {
		if _, err := io.ReadFull(os.Stdin, key); err != nil {
			return 1
		}
	}
	return 0
}
