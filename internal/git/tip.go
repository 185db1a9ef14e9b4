package git

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Tip is Commit for the repository as a whole. A branch, local or remote, as a
// rule costs no subprocess. It reads the files itself, since go-git cuts sha256 ids short.
func (r *Repo) Tip(ctx context.Context, rev string) (string, error) {
	if strings.HasPrefix(rev, Heads) || strings.HasPrefix(rev, "refs/remotes/") {
		id := readLine(filepath.Join(r.Common, rev))
		if id == "" && !r.reftable() {
			id, _ = r.packed(rev) // then git says why
		}
		if (len(id) == 40 || len(id) == 64) && strings.Trim(id, "0123456789abcdef") == "" {
			return id, nil
		}
	}
	return Commit(ctx, r.Root(), rev)
}

// packed is the id that packed-refs has for ref, or empty. Mapping the file spares
// copying megabytes, and is safe because git replaces it only by renaming.
func (r *Repo) packed(ref string) (id string, err error) {
	file, err := os.Open(filepath.Join(r.Common, "packed-refs"))
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	data, err := syscall.Mmap(int(file.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_PRIVATE)
	if err != nil {
		return "", err
	}
	defer func() { _ = syscall.Munmap(data) }()
	if before, _, found := bytes.Cut(data, []byte(" "+ref+"\n")); found {
		id = string(before[bytes.LastIndexByte(before, '\n')+1:])
	}
	return id, nil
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
