package git

import (
	"cmp"
	"context"
	"io"
	"strings"
	"time"

	"github.com/iterative-works/iw/internal/run"
)

// Push is an update of a remote's branch.
type Push struct {
	To     Upstream
	Commit string
	// Replaces, if set, forces the push, provided that the branch is still at this commit.
	Replaces string
}

// Push runs in the worktree, where a pre-push hook expects to be. Like every
// command that talks to a remote, it has no terminal.
func (w Worktree) Push(ctx context.Context, deadline time.Duration, p Push, hookOutput io.Writer) error {
	args := []string{"push", "--quiet"}
	if p.Replaces != "" {
		args = append(args, "--force-with-lease="+p.To.Ref+":"+p.Replaces)
	}
	cmd := w.Command(append(args, "--", p.To.Remote, p.Commit+":"+p.To.Ref)...)
	cmd.Env = run.With(cmd.Env, "GIT_TERMINAL_PROMPT=0")
	cmd.Timeout = deadline
	cmd.Session = true
	cmd.Stdout = hookOutput
	return cmd.Run(ctx)
}

// SetUpstream has a branch track u.
func (n Network) SetUpstream(ctx context.Context, branch string, u Upstream) error {
	if _, err := n.repo.Text(ctx, "config", "branch."+branch+".remote", u.Remote); err != nil {
		return err
	}
	_, err := n.repo.Text(ctx, "config", "branch."+branch+".merge", u.Ref)
	return err
}

// EverHeld reports whether commit has been in the branch's history, as far as its reflog goes back.
func (h History) EverHeld(ctx context.Context, branch, commit string) (bool, error) {
	if known, err := Commit(ctx, h.repo.Root(), commit); known == "" {
		return false, err
	}
	tips, err := h.repo.Text(ctx, "rev-list", "--walk-reflogs", Heads+branch, "--")
	if err != nil {
		return false, err
	}
	revisions := commit + "\n"
	for tip := range strings.FieldsSeq(tips) {
		revisions += "^" + tip + "\n"
	}
	cmd := h.repo.Command("rev-list", "--max-count=1", "--stdin")
	cmd.Stdin = strings.NewReader(revisions)
	beyond, err := cmd.Output(ctx)
	return err == nil && len(beyond) == 0, err
}

// FirstMessage is the subject and the body of the oldest commit that tip has and base lacks.
// The subject is empty if there is none.
func (h History) FirstMessage(ctx context.Context, base, tip string) (subject, body string, err error) {
	out, err := h.repo.Text(ctx, "rev-list", "--reverse", "--no-merges", "--encoding=UTF-8", "--format=%x00%s%x00%b%x00", base+".."+tip, "--")
	parts := strings.Split(out, "\x00")
	if len(parts) < 3 {
		return "", "", err
	}
	return cmp.Or(parts[1], "(no subject)"), strings.TrimSpace(parts[2]), err
}

// PushRemote is where branches are pushed, or empty if there is no remote. What
// they track does not count, since in a fork that is upstream.
func (c Config) PushRemote() string {
	remotes := append(c.Remotes(), "")
	return cmp.Or(c.Get("remote.pushdefault"), remotes[0])
}

// RemoteAddresses is a remote's address as written, and as url.*.insteadOf rewrites it.
func (c Config) RemoteAddresses(remote string) (written, rewritten string) {
	if addresses := c["remote."+remote+".url"]; len(addresses) > 0 {
		written = addresses[0]
	}
	rewritten = written
	longest := 0
	for _, base := range c.subsections("url", "insteadof") {
		for _, prefix := range c["url."+base+".insteadof"] {
			if rest, ok := strings.CutPrefix(written, prefix); ok && len(prefix) > longest {
				longest = len(prefix)
				rewritten = base + rest
			}
		}
	}
	return written, rewritten
}
