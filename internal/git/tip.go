package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Tip is Commit for the repository as a whole. A branch, local or remote, as a
// rule costs no subprocess. It reads the files itself, since go-git cuts sha256 ids short.
func (r *Repo) Tip(ctx context.Context, rev string) (string, error) {
	if strings.HasPrefix(rev, Heads) || strings.HasPrefix(rev, "refs/remotes/") {
		id := readLine(filepath.Join(r.Common, rev))
		if id == "" && !r.reftable() {
			id = r.packed(rev)
		}
		if (len(id) == 40 || len(id) == 64) && strings.Trim(id, "0123456789abcdef") == "" {
			return id, nil
		}
	}
	return Commit(ctx, r.Root(), rev)
}

func (r *Repo) packed(ref string) (id string) {
	path := filepath.Join(r.Common, "packed-refs")
	if info, err := os.Stat(path); err != nil || info.Size() >= packedLimit {
		return ""
	}
	if before, _, found := strings.Cut(readLine(path)+"\n", " "+ref+"\n"); found {
		return before[strings.LastIndexByte(before, '\n')+1:]
	}
	return ""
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
