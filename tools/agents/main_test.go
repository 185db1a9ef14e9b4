//go:build agents && linux

package agents

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/iterative-works/iw/internal/run"
)

// insideVariable holds the folder of the packages, once the tests are in their namespaces.
const insideVariable = "IW_AGENTS_INSIDE"

func TestMain(m *testing.M) {
	var err error
	if dir := os.Getenv(insideVariable); dir == "" {
		err = runIsolated()
	} else if err = prepareInside(dir); err == nil {
		code := m.Run()
		results.print()
		os.Exit(code)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// runIsolated does what needs the network, and then runs the tests again from an empty
// environment, with no network but loopback. They get process ids of their own too, so
// that no daemon outlives them.
func runIsolated() error {
	dir, err := filepath.Abs(cmp.Or(os.Getenv("IW_AGENTS_DIR"), "../../build/agents"))
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "iw-agents-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	for _, r := range slices.Concat(pinned, older) {
		if err := r.download(dir); err != nil {
			return err
		}
	}
	if err := show(run.Cmd{Name: "go", Args: []string{"build", "-o", scratch, "../../cmd/iw"}}); err != nil {
		return err
	}
	// The tests of iw run need a Go project, and run its tests.
	goSettings, err := run.Cmd{Name: "go", Args: []string{"env", "-json", "GOCACHE", "GOMODCACHE", "GOFLAGS"}}.Output(context.Background())
	if err != nil {
		return err
	}
	namespaces := []string{"--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"}
	reaper := []string{"sh", "-c", `"$@"; exit`, "sh"}
	path := scratch + ":" + os.Getenv("PATH")
	return show(run.Cmd{
		Name: "unshare", Args: append(append(namespaces, reaper...), os.Args...),
		Env: []string{
			"PATH=" + path, "HOME=" + scratch, insideVariable + "=" + dir, goVariable + "=" + string(goSettings),
			"IW_REQUIRE_HERDR=" + os.Getenv("IW_REQUIRE_HERDR"),
		},
	})
}

func prepareInside(dir string) error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	if len(interfaces) != 1 || interfaces[0].Flags&net.FlagLoopback == 0 {
		return errors.New("the agents run only where there is no network but loopback")
	}
	if err := bringUp(interfaces[0].Name); err != nil {
		return err
	}
	for _, r := range slices.Concat(pinned, older) {
		if err := r.build(dir); err != nil {
			return err
		}
	}
	return nil
}

func bringUp(name string) error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(socket) }()
	request, err := unix.NewIfreq(name)
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

func show(cmd run.Cmd) error {
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	return cmd.Run(context.Background())
}
