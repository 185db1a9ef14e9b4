package git

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// Upstream is a ref of a remote, by its name there.
type Upstream struct {
	Remote string `json:"remote"`
	Ref    string `json:"ref"`
}

// Tracking is the local ref that mirrors a remote's branch.
func (u Upstream) Tracking() string {
	return Remotes + u.Remote + "/" + strings.TrimPrefix(u.Ref, Heads)
}

// Remotes lists the remotes' names, origin first.
func (c Config) Remotes() []string {
	names := c.subsections("remote", "url")
	if i := slices.Index(names, "origin"); i > 0 {
		names = slices.Insert(slices.Delete(names, i, i+1), 0, "origin")
	}
	return names
}

// Upstream is what branch tracks, or the zero value.
func (c Config) Upstream(branch string) Upstream {
	u := Upstream{Remote: c.Get("branch." + branch + ".remote"), Ref: c.Get("branch." + branch + ".merge")}
	if u.Remote == "" || u.Ref == "" {
		return Upstream{}
	}
	return u
}

// TrackingBranches lists the branches that have an Upstream.
func (c Config) TrackingBranches() []string { return c.subsections("branch", "merge") }

// RemoteBranch reads origin/main, or its full name, as a branch of a remote.
func (c Config) RemoteBranch(name string) (Upstream, bool) {
	var longest Upstream
	for _, remote := range c.Remotes() {
		branch, ok := strings.CutPrefix(strings.TrimPrefix(name, Remotes), remote+"/")
		if ok && ValidBranch(branch) && len(remote) > len(longest.Remote) {
			longest = Upstream{Remote: remote, Ref: Heads + branch}
		}
	}
	return longest, longest.Remote != ""
}

// LocalBranch is the branch that a full ref is or stands for, or empty.
func (c Config) LocalBranch(ref string) string {
	if from, ok := c.RemoteBranch(ref); ok && strings.HasPrefix(ref, Remotes) {
		ref = from.Ref
	}
	return shortBranch(ref)
}

// Fetches reports whether the clone's refspecs cover u. Those of a shallow or a
// bare clone may not.
func (c Config) Fetches(u Upstream) bool {
	return slices.ContainsFunc(c["remote."+u.Remote+".fetch"], func(spec string) bool {
		from, _, _ := strings.Cut(strings.TrimPrefix(spec, "+"), ":")
		before, after, glob := strings.Cut(from, "*")
		return from == u.Ref || (glob && strings.HasPrefix(u.Ref, before) && strings.HasSuffix(u.Ref, after))
	})
}

// RemoteCopy is the remote branch that a local branch follows: its upstream, or else the branch of the
// same name on the first remote. It is the zero value without a remote.
func (c Config) RemoteCopy(branch string) Upstream {
	if upstream := c.Upstream(branch); upstream.Remote != "." && strings.HasPrefix(upstream.Ref, Heads) {
		return upstream
	}
	if remotes := c.Remotes(); len(remotes) > 0 {
		return Upstream{Remote: remotes[0], Ref: Heads + branch}
	}
	return Upstream{}
}

// PushedRef is the remote-tracking ref that a push of the branch would update. It is empty without a
// remote.
func (c Config) PushedRef(branch string) string {
	remote := cmp.Or(c.Get("branch."+branch+".pushremote"), c.Get("remote.pushdefault"), c.RemoteCopy(branch).Remote)
	if remote == "" || branch == "" {
		return ""
	}
	return Upstream{Remote: remote, Ref: Heads + branch}.Tracking()
}

// PushRemote is the remote that branches are pushed to, or empty if there is none. It ignores the remote
// that a branch tracks, because in a fork that is the upstream project.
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

// SetUpstream has a branch track u.
func (n Network) SetUpstream(ctx context.Context, branch string, u Upstream) error {
	for _, args := range u.commandsToTrack(branch) {
		if _, err := n.repo.Text(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

func (u Upstream) commandsToTrack(branch string) [][]string {
	return [][]string{
		{"config", "--", "branch." + branch + ".remote", u.Remote},
		{"config", "--", "branch." + branch + ".merge", u.Ref},
	}
}
