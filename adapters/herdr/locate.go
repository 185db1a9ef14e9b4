package herdr

import (
	"path/filepath"

	"github.com/iterative-works/iw/internal/adapterkit"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

// Server is the socket's path. Links stay in it where resolving them would make
// it too long to connect to.
func (b *backend) Server() string {
	const longestSocket = 103
	socket, _ := filepath.Abs(b.client.socket())
	if resolved := paths.Real(socket); len(resolved) <= longestSocket {
		return resolved
	}
	return socket
}

func (b *backend) At(server string) port.Required {
	env := run.Unset(b.client.env, "HERDR_ENV", "HERDR_SESSION", "HERDR_SOCKET_PATH", "HERDR_WORKSPACE_ID", "HERDR_TAB_ID", "HERDR_PANE_ID")
	other := newBackend(run.With(env, "HERDR_SOCKET_PATH="+server))
	other.unselected = server != b.Server()
	return other
}

func (b *backend) Stopped() bool { return adapterkit.NobodyListens(b.client.socket()) }
