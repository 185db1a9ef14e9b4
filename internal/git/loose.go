package git

import (
	"context"
	"path/filepath"
	"strings"
)

// Tip is Commit for the repository as a whole. A branch, local or remote, that
// has a file of its own costs no subprocess.
func (r *Repo) Tip(ctx context.Context, rev string) (string, error) {
	if strings.HasPrefix(rev, Heads) || strings.HasPrefix(rev, "refs/remotes/") {
		id := readLine(filepath.Join(r.Common, rev))
		if (len(id) == 40 || len(id) == 64) && strings.Trim(id, "0123456789abcdef") == "" {
			return id, nil
		}
	}
	return Commit(ctx, r.Root(), rev)
}

// Target is the full name that a symbolic ref points to, or empty.
func (r *Repo) Target(ctx context.Context, ref string) string {
	if r.reftable() {
		target, _ := Text(ctx, r.Root(), "symbolic-ref", "--quiet", ref)
		return target
	}
	// Symbolic refs are never packed.
	if target, ok := strings.CutPrefix(readLine(filepath.Join(r.Common, ref)), "ref: "); ok {
		return target
	}
	return ""
}
