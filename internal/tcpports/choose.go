package tcpports

import (
	"errors"
	"hash/fnv"

	"golang.org/x/sys/unix"

	"github.com/iterative-works/iw/internal/fault"
)

// codeExhausted is a range with no free port left.
const codeExhausted fault.Code = "ports_exhausted"

// The range ends below Kubernetes' node ports (30000) and the ports that the
// kernel gives to outgoing connections (32768 on Linux, 49152 on macOS).
const (
	first = 20000
	count = 10000
)

// assign gives owner a port for each name that has none.
func (r *registry) assign(owner string, names []string, prefer map[string]int, free func(port int) bool) error {
	taken := map[int]bool{}
	for _, held := range r.Owners {
		for _, port := range held {
			taken[port] = true
		}
	}
	if r.Owners == nil {
		r.Owners = map[string]map[string]int{}
	}
	if r.Owners[owner] == nil {
		r.Owners[owner] = map[string]int{}
	}
	mine := r.Owners[owner]
	try := func(name string, port int) {
		if mine[name] == 0 && !taken[port] && free(port) {
			mine[name] = port
			taken[port] = true
		}
	}
	// Preferred ports come first, so that no other name's search takes one of them.
	for _, name := range names {
		if port := prefer[name]; 0 < port && port <= 0xffff {
			try(name, port)
		}
	}
	// Users of one machine cannot see each other's registries; starting at a
	// hash keeps them apart before their servers run.
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(owner))
	start := int(hash.Sum32() % count)
	for _, name := range names {
		for i := 0; i < count && mine[name] == 0; i++ {
			try(name, first+(start+i)%count)
		}
		if mine[name] == 0 {
			return fault.New(codeExhausted, "No free port for %q between %d and %d", name, first, first+count-1).
				WithHint("Remove worktrees that you no longer need; 'iw list --all' shows them")
		}
	}
	return nil
}

// bindable reports whether a server could listen on port. Each address is tried,
// because macOS lets a wildcard and a loopback socket share a port.
func bindable(port int) bool {
	return !inUse(unix.AF_INET, &unix.SockaddrInet4{Port: port}) &&
		!inUse(unix.AF_INET, &unix.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}}) &&
		!inUse(unix.AF_INET6, &unix.SockaddrInet6{Port: port}) &&
		!inUse(unix.AF_INET6, &unix.SockaddrInet6{Port: port, Addr: [16]byte{15: 1}})
}

// inUse is false for a family or an address that this machine lacks.
func inUse(family int, addr unix.Sockaddr) bool {
	fd, err := unix.Socket(family, unix.SOCK_STREAM, 0)
	if err != nil {
		return false
	}
	defer func() { _ = unix.Close(fd) }()
	unix.CloseOnExec(fd)
	// As servers do, so that the closed connections of a stopped one do not count.
	_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1)
	return errors.Is(unix.Bind(fd, addr), unix.EADDRINUSE)
}
