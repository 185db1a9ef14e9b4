package git

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/run"
)

// Tracking is the local ref that mirrors a remote's branch.
func (u Upstream) Tracking() string {
	return Remotes + u.Remote + "/" + strings.TrimPrefix(u.Ref, Heads)
}

// Network asks and fetches from a repository's remotes.
type Network struct{ repo *Repo }

// Network is that of this repository.
func (r *Repo) Network() Network { return Network{repo: r} }

// network is a git command that talks to a remote. It has no terminal, so that
// a question about a password fails instead of outlasting the deadline unseen.
func (n Network) network(deadline time.Duration, args ...string) run.Cmd {
	cmd := n.repo.Command(args...)
	cmd.Env = run.With(cmd.Env, "GIT_TERMINAL_PROMPT=0")
	cmd.Timeout = deadline
	cmd.Session = true
	return cmd
}

// RemoteRefs asks a remote where its refs of these full names are. Those that it
// lacks are left out.
func (n Network) RemoteRefs(ctx context.Context, deadline time.Duration, remote string, refs ...string) (map[string]string, error) {
	args := []string{"ls-remote", "--refs"}
	if strings.HasPrefix(refs[0], Heads) {
		args = append(args, "--heads") // spares the list of every pull request
	}
	out, err := n.network(deadline, append(append(args, "--", remote), refs...)...).Output(ctx)
	found := map[string]string{}
	for line := range strings.Lines(string(out)) {
		if id, ref, ok := strings.Cut(strings.TrimSpace(line), "\t"); ok {
			found[ref] = id
		}
	}
	return found, err
}

// Fetch brings a remote's ref into the local ref dest, or only its objects if
// dest is empty.
func (n Network) Fetch(ctx context.Context, deadline time.Duration, from Upstream, dest string) error {
	spec := from.Ref
	if dest != "" {
		spec = "+" + spec + ":" + dest
	}
	fetch := n.network(deadline, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc",
		"--no-recurse-submodules", "--", from.Remote, spec)
	err := fetch.Run(ctx)
	if failed, ok := errors.AsType[*run.Error](err); !ok || failed.TimedOut {
		return err
	}
	// A fetch trips over another fetch of the same ref, and over a worktree that
	// is being registered. Waiting for the network under the lock is the last resort.
	lock, err := n.repo.Lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Release()
	if fetch.Run(ctx) == nil {
		return nil
	}
	return fetch.Run(ctx)
}
