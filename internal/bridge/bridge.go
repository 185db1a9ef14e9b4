// Package bridge carries an agent's state out of a container, a sandbox or an ssh
// host. All that crosses is a state and a short name: the far side is not trusted.
package bridge

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/iterative-works/iw/internal/store"
	"github.com/iterative-works/iw/port"
)

// What a bridge's folder holds.
const (
	socketName   = "iw-relay.sock"
	reporterName = "iw"
	// HerdrName is a link to the reporter, which acts as herdr's command under that name.
	HerdrName = "herdr"
	envName   = "env"
)

const (
	dirVariable    = "IW_BRIDGE_DIR"
	paneVariable   = "HERDR_PANE_ID"
	socketVariable = "HERDR_SOCKET_PATH"
	folderPrefix   = "bridge-"
)

// Sink takes a report that the relay has checked. The kind may be empty, and
// port.Exited withdraws the state.
type Sink func(ctx context.Context, kind string, state port.AgentState) error

// Bridge is a relay for one pane, and the folder that holds its socket.
type Bridge struct {
	dir   string
	lock  *store.Lock
	relay *relay
}

// Open makes the folder and starts the relay. The folder is open to everybody,
// so that any uid can use it once it is mounted, and lies in one that only this
// user can enter, so that nobody else can get to it here.
func Open(ctx context.Context, pane port.PaneID, sink Sink) (*Bridge, error) {
	parent, err := store.RuntimeDir()
	if err != nil {
		return nil, err
	}
	sweep(parent)
	b := &Bridge{dir: filepath.Join(parent, folderPrefix+randomName()), relay: newRelay(pane, sink)}
	b.lock, err = store.Acquire(ctx, b.dir+".lock")
	if err != nil {
		return nil, err
	}
	err = b.populate(ctx)
	if err != nil {
		b.Close(ctx)
		return nil, err
	}
	return b, nil
}

func randomName() string { return strings.ToLower(rand.Text()[:12]) }

func (b *Bridge) populate(ctx context.Context) error {
	in := func(name string) string { return filepath.Join(b.dir, name) }
	if err := os.Mkdir(b.dir, 0o700); err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", in(socketName))
	if err != nil {
		return err
	}
	b.relay.start(ctx, listener)
	return errors.Join(
		copySelf(in(reporterName)),
		os.Symlink(reporterName, in(HerdrName)),
		store.WriteAtomic(in(envName), []byte(strings.Join(b.Variables(), "\n")+"\n"), 0o644),
		// Whatever the umask.
		os.Chmod(in(reporterName), 0o755), os.Chmod(in(envName), 0o644), os.Chmod(in(socketName), 0o666), os.Chmod(b.dir, 0o755),
	)
}

// copySelf makes a copy, never a hard link, through which a container's root
// could rewrite the installed iw.
func copySelf(to string) error {
	self, err := openSelf()
	if err != nil {
		return err
	}
	defer self.Close()
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, self)
	return errors.Join(err, copied.Close())
}

func openSelf() (*os.File, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return os.Open(path)
}

// Variables are the NAME=value entries that lead an agent's hooks to the bridge.
func (b *Bridge) Variables() []string { return variables(b.dir, b.relay.pane) }

func variables(dir string, pane port.PaneID) []string {
	return []string{
		dirVariable + "=" + dir,
		"HERDR_ENV=1",
		paneVariable + "=" + string(pane),
		socketVariable + "=" + filepath.Join(dir, socketName),
		"HERDR_BIN_PATH=" + filepath.Join(dir, HerdrName),
	}
}

// Close stops the relay, withdraws the state that it last passed on, and removes the folder.
func (b *Bridge) Close(ctx context.Context) {
	b.relay.stop(ctx)
	remove(b.dir)
	b.lock.Release()
}

// sweep removes the folders of bridges that were killed.
func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		dir := filepath.Join(parent, entry.Name())
		if entry.IsDir() && strings.HasPrefix(entry.Name(), folderPrefix) && !store.Held(dir+".lock") {
			remove(dir)
		}
	}
}

// remove follows no link that the far side may have left. What it cannot delete
// is tried again by the next sweep.
func remove(dir string) {
	_ = os.RemoveAll(dir)
	_ = os.Remove(dir + ".lock")
}
