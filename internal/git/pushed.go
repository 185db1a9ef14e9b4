package git

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/iterative-works/iw/internal/paths"
)

// RemoteCopy is what a branch follows on a remote: its upstream, or else its
// namesake on the first remote. It is the zero value without a remote.
func (c Config) RemoteCopy(branch string) Upstream {
	if upstream := c.Upstream(branch); upstream.Remote != "." && strings.HasPrefix(upstream.Ref, Heads) {
		return upstream
	}
	if remotes := c.Remotes(); len(remotes) > 0 {
		return Upstream{Remote: remotes[0], Ref: Heads + branch}
	}
	return Upstream{}
}

// PushedRef mirrors the branch's namesake on the remote that it is pushed to. It is empty without a remote.
func (c Config) PushedRef(branch string) string {
	remote := cmp.Or(c.Get("branch."+branch+".pushremote"), c.Get("remote.pushdefault"), c.RemoteCopy(branch).Remote)
	if remote == "" || branch == "" {
		return ""
	}
	return Upstream{Remote: remote, Ref: Heads + branch}.Tracking()
}

// TipReader gives a Tip for many branches, local or remote, most of which may not
// exist. It reads packed-refs only once, so it does not see a later gc.
func (r *Repo) TipReader() func(ctx context.Context, ref string) (string, error) {
	packed := sync.OnceValue(func() []byte {
		text, _ := paths.Read(filepath.Join(r.Common, "packed-refs"))
		return text
	})
	reftable := usesReftable(r.Common)
	return func(ctx context.Context, ref string) (string, error) {
		loose := readLine(filepath.Join(r.Common, ref))
		if reftable || strings.HasPrefix(ref, Tags) || strings.HasPrefix(loose, "ref:") {
			return r.Tip(ctx, ref)
		}
		if loose != "" {
			return loose, nil
		}
		before, _, found := bytes.Cut(packed(), []byte(" "+ref+"\n"))
		if !found {
			return "", nil
		}
		return string(before[bytes.LastIndexByte(before, '\n')+1:]), nil
	}
}

// FetchAll fetches what a remote is set up to give, and the wanted branches of it even if it is not.
func (n Network) FetchAll(ctx context.Context, deadline time.Duration, remote string, wanted []Upstream) error {
	cfg, err := n.repo.Config(ctx)
	if err != nil {
		return err
	}
	var specs []string
	for _, branch := range wanted {
		if branch.Ref != "" && !cfg.Fetches(branch) {
			specs = append(specs, "+"+branch.Ref+":"+branch.Tracking())
		}
	}
	if len(specs) > 0 {
		specs = append(specs, cfg["remote."+remote+".fetch"]...)
	}
	args := []string{"fetch", "--quiet", "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules", "--", remote}
	return n.network(deadline, append(args, specs...)...).Run(ctx)
}
