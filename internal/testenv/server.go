package testenv

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/iterative-works/iw/internal/proc"
	"github.com/iterative-works/iw/internal/run"
)

const (
	tmuxSocket  = "iw-test"
	herdrConfig = "onboarding = false\n\n[update]\nversion_check = false\nmanifest_check = false\n"
)

// Server is a private backend in a scratch home. Env selects it through
// IW_BACKEND, as for a user outside it. herdr runs from the start; tmux starts
// with its first session, as it does for users.
type Server struct {
	*Home
	// Backend is the value of --backend: tmux or herdr.
	Backend string
	// Socket is where the server listens.
	Socket string

	program string
	herdr   *run.Process
	exited  chan struct{}
}

// Start makes a server that ends with the test. The NAME=value entries of env,
// such as SHELL, reach Env and the server's panes.
func Start(t T, backend string, env ...string) *Server {
	return start(NewHome(t), backend, env)
}

// StartIn is Start in the scratch home whose Env this is.
func StartIn(t T, homeEnv []string, backend string) *Server {
	return start(HomeOf(t, homeEnv), backend, nil)
}

func start(home *Home, backend string, env []string) *Server {
	t := home.t
	s := &Server{Home: home, Backend: backend, program: backend}
	// Both are private whichever is chosen, so that no test can reach the user's.
	s.Write(".config/herdr/config.toml", herdrConfig)
	s.Socket = filepath.Join(s.Dir, ".config/herdr/herdr.sock")
	switch backend {
	case Tmux:
		s.Socket = filepath.Join(s.Getenv("TMUX_TMPDIR"), "tmux-"+strconv.Itoa(os.Getuid()), tmuxSocket)
	case Herdr:
	case FakeHerdr:
		self, err := os.Executable()
		check(t, err)
		s.Backend = Herdr
		s.program = filepath.Join(s.Root, "herdr")
		check(t, os.Symlink(self, s.program))
		s.Setenv("HERDR_BIN_PATH=" + s.program)
	default:
		t.Fatal("unknown backend " + backend)
	}
	s.Setenv("IW_BACKEND="+s.Backend, "IW_TMUX_SOCKET="+tmuxSocket)
	s.Setenv(env...)
	t.Cleanup(func() { s.stop(syscall.SIGKILL) })
	s.Resume()
	return s
}

// CLI runs the backend's own command against this server, as Run does.
func (s *Server) CLI(args ...string) string { return s.Run(s.Dir, s.program, s.args(args...)...) }

// TryCLI is CLI for a command that may fail.
func (s *Server) TryCLI(args ...string) (string, error) {
	return s.try(s.Dir, s.program, s.args(args...)...)
}

func (s *Server) args(args ...string) []string {
	if s.Backend == Tmux {
		return append([]string{"-L", tmuxSocket}, args...)
	}
	return args
}

// Attach starts a real client that shows the workspace with this id. For tmux a
// name will do.
func (s *Server) Attach(workspace string) *Terminal {
	terminal := s.NewTerminal()
	if s.Backend == Tmux {
		terminal.Start(s.Dir, s.program, s.args("attach-session", "-t", workspace)...)
		Eventually(s.t, "the client to attach", func() bool {
			return slices.Contains(strings.Fields(s.CLI("list-clients", "-F", "#{client_tty}")), terminal.TTY.Name())
		})
		return terminal
	}
	s.CLI("workspace", "focus", workspace)
	terminal.Start(s.Dir, s.program)
	Eventually(s.t, "the client to draw", func() bool { return strings.Contains(terminal.Output(), "\x1b[?1049h") })
	return terminal
}

// Restart is what a reboot does: tmux forgets its sessions, and herdr brings
// its workspaces back with new shells.
func (s *Server) Restart() {
	s.Stop()
	s.Resume()
}

// Stop ends the server in good order, with all that runs in its panes.
func (s *Server) Stop() { s.stop(syscall.SIGTERM) }

// Resume starts herdr after Stop. It leaves tmux to its first client.
func (s *Server) Resume() {
	if s.Backend == Tmux || s.herdr != nil {
		return
	}
	log, err := os.Create(filepath.Join(s.Root, "server.log"))
	check(s.t, err)
	defer log.Close()
	s.herdr, err = run.Cmd{Name: s.program, Args: []string{"server"}, Dir: s.Dir, Env: s.Env, Stdout: log, Stderr: log, Session: true}.Start(context.Background())
	check(s.t, err)
	server := s.herdr
	exited := make(chan struct{})
	s.exited = exited
	go func() {
		_ = server.Wait()
		close(exited)
	}()
	Eventually(s.t, "herdr to listen", func() bool {
		select {
		case <-exited:
			said, _ := os.ReadFile(log.Name())
			s.t.Fatal("herdr server exited: " + string(said))
		default:
		}
		conn, err := net.Dial("unix", s.Socket)
		return err == nil && conn.Close() == nil
	})
}

// PID is the server's process id, or 0 if it does not run.
func (s *Server) PID() int {
	if s.herdr != nil {
		return s.herdr.PID()
	}
	return s.tmuxPID()
}

// tmuxPID also serves a herdr test that chose tmux for a while.
func (s *Server) tmuxPID() int {
	if _, err := os.Stat(filepath.Join(s.Getenv("TMUX_TMPDIR"), "tmux-"+strconv.Itoa(os.Getuid()), tmuxSocket)); err != nil {
		return 0
	}
	out, _ := s.try("/", "tmux", "-L", tmuxSocket, "list-sessions", "-F", "#{pid}")
	first, _, _ := strings.Cut(out, "\n")
	pid, _ := strconv.Atoi(first)
	return pid
}

func (s *Server) stop(sig syscall.Signal) {
	server := s.tmuxPID()
	started := descendants(server)
	if id, ok := proc.Identify(server); server > 0 && ok {
		_ = syscall.Kill(server, syscall.SIGTERM)
		if !within(5*time.Second, func() bool { return !id.Alive() }) {
			_ = syscall.Kill(server, syscall.SIGKILL)
		}
	}
	if s.herdr != nil {
		started = append(started, descendants(s.herdr.PID())...)
		_ = s.herdr.Signal(syscall.SIGCONT)
		if sig == syscall.SIGKILL {
			_ = s.herdr.Signal(sig)
		} else {
			_, _ = s.TryCLI("server", "stop")
		}
		select {
		case <-s.exited:
		case <-time.After(timeout):
			_ = s.herdr.Signal(syscall.SIGKILL)
		}
		s.herdr = nil
	}
	endSessions(started)
}

// descendants are the processes below root. Besides the shells of a server's panes, they include
// what a wrapper such as script runs on a terminal of its own.
func descendants(root int) []int {
	if root == 0 {
		return nil
	}
	children := map[int][]int{}
	for pid, parent := range parents() {
		children[parent] = append(children[parent], pid)
	}
	found := children[root]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
	}
	return found
}

// endSessions kills what is left in the terminal sessions of these leaders, and waits until it has gone.
// A process that outlasts the timeout is stuck in the kernel, and no test can do more about it.
func endSessions(leaders []int) {
	if len(leaders) == 0 {
		return
	}
	var killed []proc.ID
	for pid := range parents() {
		if leader, err := unix.Getsid(pid); err == nil && slices.Contains(leaders, leader) {
			if id, ok := proc.Identify(pid); ok {
				killed = append(killed, id)
			}
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
	within(timeout, func() bool { return !slices.ContainsFunc(killed, proc.ID.Alive) })
}
