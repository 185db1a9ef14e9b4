package main

import (
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/testenv"
	"github.com/iterative-works/iw/port"
)

// remoteAgent knows only its bridge. It goes on a step with each line typed.
const remoteAgent = `echo "uid=$(id -u) pane=$HERDR_PANE_ID socket=$HERDR_SOCKET_PATH"
"$IW_BRIDGE_DIR/iw" agent report working --kind standin; read -r _
"$HERDR_BIN_PATH" pane report-agent "$HERDR_PANE_ID" --source x --agent standin --state blocked; read -r _`

// needBoundary skips a test that cannot make a mount namespace, or lacks a program.
func needBoundary(t *testing.T, programs ...string) {
	t.Helper()
	if runtime.GOOS != "linux" || os.Getuid() != 0 {
		t.Skip("needs root on Linux")
	}
	for _, name := range append(programs, "unshare", "mount") {
		if _, found := run.LookPath(name); !found {
			t.Skipf("%s is not installed", name)
		}
	}
	if err := (run.Cmd{Name: "unshare", Args: []string{"--mount", "true"}}).Run(t.Context()); err != nil {
		t.Skipf("no mount namespaces here: %v", err)
	}
}

// bridged is remoteAgent in an issue's first pane.
type bridged struct {
	*project
	key  string
	pane port.PaneID
	// said is what the agent printed about itself.
	said map[string]string
}

func (p *project) bridge(key string, command ...string) bridged {
	p.t.Helper()
	p.iw("start", key)
	w, _ := workspaceNamed(p.Server, "app-"+key)
	b := bridged{project: p, key: key, pane: w.Panes[0].ID, said: map[string]string{}}
	script := p.Write(key+".sh", "umask 077; exec iw bridge -- "+run.Quote(command...)+" >$0.out 2>&1")
	typeLine(p.Server, b.pane, "sh "+script)
	p.t.Cleanup(func() { p.t.Logf("%s printed: %s", key, read(script+".out")) })
	b.shows("working")
	testenv.Eventually(p.t, "the agent's line", func() bool { return strings.Contains(read(script+".out"), ".sock") })
	for word := range strings.FieldsSeq(read(script + ".out")) {
		name, value, _ := strings.Cut(word, "=")
		b.said[name] = value
	}
	return b
}

func (b bridged) shows(state string) {
	b.t.Helper()
	testenv.Eventually(b.t, b.key+" to be "+state, func() bool {
		return gjson.Get(b.iw("status", b.key, "--json"), "agent.state").String() == state
	})
	if b.Backend == testenv.Herdr && state != "exited" {
		listed := b.CLI("agent", "list")
		if got := gjson.Get(listed, fmt.Sprintf("result.agents.#(pane_id==%q).agent_status", b.pane)).String(); got != state {
			b.t.Errorf("herdr has %q, want %s: %s", got, state, listed)
		}
	}
}

func (b bridged) stepTo(state string) {
	b.t.Helper()
	typeLine(b.Server, b.pane, "next")
	b.shows(state)
}

// checkRefusals writes to the socket as a hook with raw JSON does.
func (b bridged) checkRefusals(socket string, other port.PaneID) {
	b.t.Helper()
	for code, call := range map[string]string{
		"method_not_allowed": fmt.Sprintf(`"pane.send_text","params":{"pane_id":%q,"text":"next\n"}`, b.pane),
		"pane_not_allowed":   fmt.Sprintf(`"pane.report_agent","params":{"pane_id":%q,"source":"x","agent":"x","state":"idle"}`, other),
	} {
		conn, err := net.Dial("unix", socket)
		if err != nil {
			b.t.Fatal(err)
		}
		fmt.Fprintf(conn, `{"id":"1","method":%s}`+"\n", call)
		answer, _ := io.ReadAll(conn)
		conn.Close()
		if gjson.GetBytes(answer, "error.code").String() != code {
			b.t.Errorf("%s got %s", call, answer)
		}
	}
}

func TestBridgeToAnotherUser(t *testing.T) {
	t.Parallel()
	needBoundary(t, "setpriv")
	eachBackend(t, func(t *testing.T, backend string) {
		p := newProject(t, backend, "")
		_, other := p.Open("other", p.Dir)
		// Only the bridge's own folders may keep other users out.
		for _, dir := range []string{p.Root, p.Getenv("TMPDIR")} {
			if err := os.Chmod(dir, 0o755); err != nil {
				t.Fatal(err)
			}
		}
		nobody := []string{"--reuid=65534", "--regid=65534", "--clear-groups"}
		// As docker run -v DIR:DIR:ro --env-file DIR/env does, with nothing else of /tmp.
		sandbox := `mount -o bind,ro "$IW_BRIDGE_DIR" /mnt; mount -t tmpfs none /tmp; cd /
			(umask 022; mkdir -p "$IW_BRIDGE_DIR"); mount -o bind,ro /mnt "$IW_BRIDGE_DIR"
			exec env -i PATH=/usr/bin:/bin $(cat "$IW_BRIDGE_DIR/env") setpriv ` + run.Quote(nobody...) + ` sh -c "$0"`
		b := p.bridge("IW-1", "unshare", "--mount", "--net", "sh", "-ec", sandbox, remoteAgent)
		socket := b.said["socket"]
		if b.said["uid"] != "65534" {
			t.Errorf("the agent said %v", b.said)
		}
		reach := run.Cmd{Name: "setpriv", Args: append(nobody, "test", "-e", socket), Dir: "/"}
		if code := run.ExitCode(reach.Run(t.Context())); code != 1 {
			t.Errorf("another user of the host looked for the socket, with exit %d", code)
		}
		b.checkRefusals(socket, port.PaneID(other))
		b.stepTo("blocked")
		b.stepTo("exited")
		testenv.Eventually(t, "the folder to go", func() bool { return !paths.Exists(filepath.Dir(socket)) })
	})
}

// sshd starts a server on loopback that takes no variables from its clients, and
// gives the start of an ssh command line for it.
func (p *project) sshd(settings string) []string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		p.t.Fatal(err)
	}
	_, number, _ := net.SplitHostPort(listener.Addr().String())
	listener.Close()
	p.Run(p.Dir, "sh", "-ec", `for key in host user; do ssh-keygen -q -t ed25519 -N '' -f $key; done; echo "box $(cat host.pub)" >known`)
	expand := strings.NewReplacer("~", p.Dir, "PORT", number).Replace
	server := p.Write("sshd.conf", expand(settings+`
		ListenAddress 127.0.0.1:PORT
		HostKey ~/host
		AuthorizedKeysFile ~/user.pub
		SetEnv HOME=~
		PidFile none
		StrictModes no
		PermitUserRC no
		PasswordAuthentication no
		KbdInteractiveAuthentication no`))
	client := p.Write("ssh.conf", expand(`HostName 127.0.0.1
		Port PORT
		User root
		HostKeyAlias box
		IdentityFile ~/user
		IdentitiesOnly yes
		UserKnownHostsFile ~/known
		BatchMode yes`))
	program, _ := run.LookPath("sshd")
	process, err := run.Cmd{Name: "unshare", Env: p.Env, Args: []string{"--mount", "sh", "-ec",
		`mount -t tmpfs none /run; mkdir -m 755 /run/sshd; exec "$@"`, "sh", program, "-D", "-E", filepath.Join(p.Dir, "sshd.log"), "-f", server,
	}}.Start(p.t.Context())
	if err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() { _ = process.Wait() })
	testenv.Eventually(p.t, "sshd", func() bool { return strings.Contains(read(p.Dir, "sshd.log"), "Server listening") })
	return []string{"ssh", "-F", client}
}

func TestBridgeOverASharedSSHConnection(t *testing.T) {
	t.Parallel()
	needBoundary(t, "ssh", "sshd", "ssh-keygen")
	eachBackend(t, func(t *testing.T, backend string) {
		p := newProject(t, backend, "")
		control := filepath.Join(p.Root, "control")
		ssh := append(p.sshd(""), "-o", "ControlPath="+control, "box")
		master, err := run.Cmd{Name: "ssh", Args: append([]string{"-MN"}, ssh[1:]...), Env: p.Env}.Start(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = master.Wait() })
		testenv.Eventually(t, "the shared connection", func() bool { return paths.Exists(control) })

		first := p.bridge("IW-1", append(ssh, remoteAgent)...)
		second := p.bridge("IW-2", append(ssh, "-t", remoteAgent)...)
		if logins := strings.Count(read(p.Dir, "sshd.log"), "Accepted"); logins != 1 || first.said["socket"] == second.said["socket"] {
			t.Errorf("%d logins, and the sockets %s and %s", logins, first.said["socket"], second.said["socket"])
		}
		second.checkRefusals(second.said["socket"], first.pane)
		second.stepTo("blocked")
		first.shows("working")
		first.stepTo("blocked")
		first.stepTo("exited")
		p.iw("close", "IW-2", "--yes")
		testenv.Eventually(t, "the remote folders to go", func() bool {
			return !paths.Exists(filepath.Dir(first.said["socket"])) && !paths.Exists(filepath.Dir(second.said["socket"]))
		})
	})
}

func TestBridgeOverSSHSaysWhatFailed(t *testing.T) {
	t.Parallel()
	needBoundary(t, "ssh", "sshd", "ssh-keygen")
	t.Run("forward", func(t *testing.T) {
		t.Parallel()
		p := newProject(t, testenv.Tmux, "")
		ssh := append([]string{"bridge", "--"}, p.sshd("AllowStreamLocalForwarding no")...)
		if out, code := p.try(append(ssh, "box", "touch ~/ran")...); code != 255 || !strings.Contains(out, "could not forward the socket") || paths.Exists(filepath.Join(p.Dir, "ran")) {
			t.Errorf("exit %d: %s", code, out)
		}
		if out, code := p.try(append(ssh, "-l", "no-such-user", "box", "true")...); code != 1 || !strings.Contains(out, "Cannot set the bridge up on box") {
			t.Errorf("exit %d: %s", code, out)
		}
	})
	t.Run("platform", func(t *testing.T) {
		t.Parallel()
		p := newProject(t, testenv.Tmux, "")
		p.Write("bin/uname", "#!/bin/sh\necho Plan9 mips")
		ssh := append([]string{"bridge", "--"}, p.sshd("SetEnv HOME=~ PATH=~/bin:/usr/bin:/bin")...)
		out, code := p.try(append(ssh, "box", `test -S "$HERDR_SOCKET_PATH" && test ! -e "$IW_BRIDGE_DIR/iw" && exit 9`)...)
		if code != 9 || !strings.Contains(out, "does not run on that host") {
			t.Errorf("exit %d: %s", code, out)
		}
	})
}

func TestBridgeOverSSHBesideARemoteCommand(t *testing.T) {
	t.Parallel()
	needBoundary(t, "ssh", "sshd", "ssh-keygen")
	p := newProject(t, testenv.Tmux, "")
	ssh := append([]string{"bridge", "--"}, p.sshd("")...)
	p.Write("ssh.conf", read(p.Dir, "ssh.conf")+"\nRemoteCommand test -S $HERDR_SOCKET_PATH && exit 8\n")
	for want, rest := range map[int][]string{9: {"box", "exit 9"}, 8: {"box"}} {
		if out, code := p.try(append(ssh, rest...)...); code != want {
			t.Errorf("%q: exit %d: %s", rest, code, out)
		}
	}
}

func TestBridgePassesSignalsOn(t *testing.T) {
	t.Parallel()
	p := newProject(t, testenv.Tmux, "")
	process, err := p.command("bridge", "--", "sh", "-c", "echo $IW_BRIDGE_DIR >~/dir; exec sleep 600").Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	testenv.Eventually(t, "the command", func() bool { return read(p.Dir, "dir") != "" })
	_ = process.Signal(syscall.SIGHUP)
	if code := run.ExitCode(process.Wait()); code != 128+int(syscall.SIGHUP) || paths.Exists(strings.TrimSpace(read(p.Dir, "dir"))) {
		t.Errorf("exit %d, or the folder is left", code)
	}
}
