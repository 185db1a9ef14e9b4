package tmux

import (
	"cmp"
	"os"
	"path/filepath"
	"strconv"

	"github.com/iterative-works/iw/internal/adapterkit"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/port"
)

// socketFolder is the folder that tmux makes for a user's sockets.
func socketFolder() string { return "tmux-" + strconv.Itoa(os.Getuid()) }

// Server is the socket's path, by tmux's own rules.
func (b *backend) Server() string {
	switch {
	case filepath.IsAbs(b.cli.socket):
		return paths.Real(b.cli.socket)
	case b.cli.socket == "" && b.cli.here().socket != "":
		return paths.Real(b.cli.here().socket)
	}
	parent := run.Getenv(b.cli.env, "TMUX_TMPDIR")
	if !paths.IsDir(parent) {
		parent = "/tmp"
	}
	return filepath.Join(paths.Real(parent), socketFolder(), cmp.Or(b.cli.socket, "default"))
}

// At selects the socket by name (-L) rather than by path where it can, since only then does tmux recreate the
// socket's folder after a reboot.
func (b *backend) At(server string) port.Required {
	env := run.Unset(b.cli.env, "TMUX", "TMUX_PANE", "IW_TMUX_SOCKET")
	if plain := newBackend(env); plain.Server() == server {
		return plain
	}
	if named := newBackend(run.With(env, "IW_TMUX_SOCKET="+filepath.Base(server))); named.Server() == server {
		return named
	}
	return newBackend(run.With(env, "IW_TMUX_SOCKET="+server))
}

func (b *backend) Stopped() bool {
	_, installed := run.LookPath("tmux")
	hasFolder := !filepath.IsAbs(b.cli.socket) || paths.IsDir(filepath.Dir(b.cli.socket))
	return (!installed || !hasFolder) && adapterkit.NobodyListens(b.Server())
}
