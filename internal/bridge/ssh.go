package bridge

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/run"
)

// Exit codes: ssh's for its own failures, and uploadScript's when the reporter does not run.
const (
	sshFailed  = 255
	noReporter = 73
)

// The remote scripts are for sh, on one line so that any login shell can pass
// them on. $1 is the remote folder.
const (
	// uploadScript has uname's words for this platform in $2, and the reporter on stdin.
	uploadScript = `umask 077; mkdir "$1" && cd "$1" || exit 1; ` +
		`case $(uname -sm | sed s/aarch64/arm64/\;s/x86_64/amd64/ | tr A-Z a-z) in "$2") cat >iw; chmod 700 iw;; esac; ` +
		`./iw version >/dev/null 2>&1 && ln -s iw herdr && exit 0; ` +
		`rm -f iw; own=$(command -v iw) && ln -s "$own" herdr; exit 73`
	// launchScript has the command in $2, and variables after it. The command takes
	// the script's place, so that signals reach it, and a watcher tidies up.
	launchScript = `dir=$1 line=$2; shift 2; ` +
		`if test -S "$dir/` + socketName + `"; then :; else rm -rf "$dir"; ` +
		`echo "iw bridge: ssh could not forward the socket, so nothing was run. The server must allow it: AllowStreamLocalForwarding and AllowTcpForwarding in sshd_config" >&2; exit 255; fi; ` +
		`printf "%s\n" "$@" >"$dir/env"; export "$@" "PATH=$PATH:$dir"; ` +
		`( (trap "" HUP INT QUIT; cd /; while kill -0 $$; do sleep 1; done; rm -rf "$dir") </dev/null >/dev/null 2>&1 & ); ` +
		`test -n "$line" || exec "${SHELL:-sh}" -l; exec "${SHELL:-sh}" -c "$line"`
)

// noRemoteCommand is added to every ssh call of iw's, because ssh refuses a command if the user's configuration
// sets RemoteCommand.
var noRemoteCommand = []string{"-o", "RemoteCommand=none"}

// Remote is a bridge's far end on an ssh host.
type Remote struct {
	// Command replaces the user's ssh command.
	Command []string
	// HasReporter is whether the reporter runs on that host.
	HasReporter bool

	line         sshLine
	dir, forward string
}

// OverSSH prepares the host that an ssh command goes to. Each launch has a folder
// of its own there, so launches that share a connection share no socket.
func (b *Bridge) OverSSH(ctx context.Context, command []string) (*Remote, error) {
	line, err := parseSSH(command)
	if err != nil {
		return nil, err
	}
	r := &Remote{line: line, dir: "/tmp/iw-" + folderPrefix + randomName()}
	r.forward = filepath.Join(r.dir, socketName) + ":" + filepath.Join(b.dir, socketName)
	if strings.Count(r.forward, ":") > 1 {
		return nil, fault.New(codeFailed, "ssh cannot forward a socket in %s, because of the ':'", b.dir).WithHint("Set TMPDIR to another folder")
	}
	reporter, err := openSelf()
	if err != nil {
		return nil, err
	}
	defer reporter.Close()
	upload := r.sideCall(nil, remoteShell(uploadScript, r.dir, runtime.GOOS+" "+runtime.GOARCH))
	upload.Stdin = reporter
	err = upload.Run(ctx)
	if err != nil && run.ExitCode(err) != noReporter {
		return nil, fault.New(codeFailed, "Cannot set the bridge up on %s: %w", line.host, err).
			WithHint("Check that the same ssh command works without iw, and can write to /tmp there")
	}
	own := append([]string{"-R", r.forward}, noRemoteCommand...)
	remoteCommand := line.command
	if remoteCommand == "" {
		own = append(own, "-t")
		remoteCommand = r.setting(ctx, "remotecommand")
	}
	launch := remoteShell(launchScript, append([]string{r.dir, remoteCommand}, variables(r.dir, b.relay.pane)...)...)
	r.Command = append([]string{line.program}, line.args(own, "", launch)...)
	r.HasReporter = err == nil
	return r, nil
}

func remoteShell(script string, args ...string) string {
	return fmt.Sprintf("exec sh -c %s sh %s", run.Quote(script), run.Quote(args...))
}

// sideCall is an ssh call of iw's own to the same host, without the user's forwards.
func (r *Remote) sideCall(own []string, command ...string) run.Cmd {
	own = slices.Concat(own, noRemoteCommand, []string{"-T", "-o", "ClearAllForwardings=yes", "-o", "PermitLocalCommand=no"})
	return run.Cmd{Name: r.line.program, Args: r.line.args(own, sessionFlags, command...)}
}

// setting is a value of the user's ssh configuration for the host, or empty.
func (r *Remote) setting(ctx context.Context, name string) string {
	settings, _ := run.Cmd{Name: r.line.program, Args: r.line.args([]string{"-G"}, sessionFlags)}.Output(ctx)
	for setting := range strings.Lines(string(settings)) {
		if value, ok := strings.CutPrefix(strings.TrimSpace(setting), name+" "); ok && value != "none" {
			return value
		}
	}
	return ""
}

// Close tidies up after Command has ended with code. It never asks for a password.
func (r *Remote) Close(ctx context.Context, code int) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	// A shared connection would keep the forward. -F /dev/null keeps ssh from also
	// cancelling the forwards in the user's configuration.
	if path := r.setting(ctx, "controlpath"); path != "" {
		_ = run.Cmd{Name: r.line.program, Args: []string{"-F", "/dev/null", "-S", path, "-O", "cancel", "-R", r.forward, "--", r.line.host}}.Run(ctx)
	}
	if code == sshFailed { // the launch may never have begun
		_ = r.sideCall([]string{"-o", "BatchMode=yes"}, "rm -rf "+r.dir).Run(ctx)
	}
}
