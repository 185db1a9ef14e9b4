package git

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/run"
)

// Network asks and fetches from a repository's remotes.
type Network struct{ repo *Repo }

// Network is the repository's Network.
func (r *Repo) Network() Network { return Network{repo: r} }

// RemoteRefs asks a remote where its refs of these full names are. Those that it
// lacks are left out.
func (n Network) RemoteRefs(ctx context.Context, deadline time.Duration, remote string, refs ...string) (map[string]string, error) {
	args := []string{"ls-remote", "--refs"}
	if strings.HasPrefix(refs[0], Heads) {
		args = append(args, "--heads") // spares the list of every pull request
	}
	out, err := n.command(deadline, append(append(args, "--", remote), refs...)...).Output(ctx)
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
	fetch := n.command(deadline, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc",
		"--no-recurse-submodules", "--", from.Remote, spec)
	err := fetch.Run(ctx)
	if failed, ok := errors.AsType[*run.Error](err); !ok || failed.TimedOut {
		return err
	}
	// A fetch fails if another fetch updates the same ref, or a worktree is being registered. Retry under the
	// repository's lock, which the first try avoids holding while it waits for the network. It takes two retries,
	// because another iw's first try can still get in the way of one.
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

// FetchAll fetches the remote's configured refspecs, and also the wanted branches if those do not cover them. It
// returns the wanted branches that the remote no longer has, and deletes their tracking refs.
func (n Network) FetchAll(ctx context.Context, deadline time.Duration, remote string, wanted []Upstream) (gone []Upstream, err error) {
	cfg, err := n.repo.Config(ctx)
	if err != nil {
		return nil, err
	}
	// Git reports that a branch has been deleted on the remote only if it is asked for that branch by name.
	var specs []string
	for _, branch := range wanted {
		switch {
		case branch.Ref == "":
		case cfg.Fetches(branch):
			specs = append(specs, branch.Ref)
		default:
			specs = append(specs, "+"+branch.Ref+":"+branch.Tracking())
		}
	}
	if len(specs) > 0 {
		specs = append(specs, cfg["remote."+remote+".fetch"]...)
	}
	args := []string{"fetch", "--quiet", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules", "--", remote}
	fetch := n.command(deadline, append(args, specs...)...)
	fetch.Env = run.With(fetch.Env, "LC_ALL=C")
	err = fetch.Run(ctx)
	missing := slices.IndexFunc(wanted, func(branch Upstream) bool { return saysNoSuchRef(err, branch.Ref) })
	if missing < 0 {
		return nil, err
	}
	if err := n.repo.Command("update-ref", "-d", wanted[missing].Tracking()).Run(ctx); err != nil {
		return nil, err
	}
	gone, err = n.FetchAll(ctx, deadline, remote, slices.Concat(wanted[:missing], wanted[missing+1:]))
	return append(gone, wanted[missing]), err
}

func saysNoSuchRef(err error, ref string) bool {
	failed, ok := errors.AsType[*run.Error](err)
	return ok && slices.Contains(strings.Split(failed.Stderr, "\n"), "fatal: couldn't find remote ref "+ref)
}

// Push is an update of a remote's branch.
type Push struct {
	To     Upstream
	Commit string
	// Replaces, if set, forces the push, provided that the branch is still at this commit.
	Replaces string
}

// Push runs in the worktree, where a pre-push hook expects to be.
func (w Worktree) Push(ctx context.Context, deadline time.Duration, p Push, hookOutput io.Writer) error {
	args := []string{"push", "--quiet"}
	if p.Replaces != "" {
		args = append(args, "--force-with-lease="+p.To.Ref+":"+p.Replaces)
	}
	args = append(args, "--", p.To.Remote, p.Commit+":"+p.To.Ref)
	cmd := unattended(w.Command(args...), deadline)
	cmd.Stdout = hookOutput
	return cmd.Run(ctx)
}

// unattended prepares a command that talks to a remote. It gets no terminal, so that a password prompt
// fails at once instead of waiting unseen until the deadline.
func unattended(cmd run.Cmd, deadline time.Duration) run.Cmd {
	cmd.Env = run.With(cmd.Env, "GIT_TERMINAL_PROMPT=0")
	cmd.Timeout = deadline
	cmd.Session = true
	return cmd
}

func (n Network) command(deadline time.Duration, args ...string) run.Cmd {
	return unattended(n.repo.Command(args...), deadline)
}
