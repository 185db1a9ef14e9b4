package git

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"

	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
)

// Heads is the prefix of every branch's full name.
const Heads = "refs/heads/"

// packedLimit is the size of packed-refs beyond which go-git, which parses
// every line, is too slow.
const packedLimit = 128 << 10

func (r *Repo) reftable() bool { return paths.Exists(filepath.Join(r.Common, "reftable")) }

// HasRef reports whether a ref, given by its full name, exists.
func (r *Repo) HasRef(ctx context.Context, name string) (bool, error) {
	packed, err := os.Stat(filepath.Join(r.Common, "packed-refs"))
	switch {
	case r.reftable():
	case err != nil || packed.Size() < packedLimit:
		_, err := dotgit.New(osfs.New(r.Common)).Ref(plumbing.ReferenceName(name))
		if err == nil || errors.Is(err, plumbing.ErrReferenceNotFound) {
			return err == nil, nil
		}
	case readLine(filepath.Join(r.Common, name)) != "":
		return true, nil
	default:
		if id, err := r.packed(name); err == nil {
			return id != "", nil
		}
	}
	_, err = Text(ctx, r.Root(), "show-ref", "--verify", "--quiet", "--", name)
	if run.ExitCode(err) == 1 {
		return false, nil
	}
	return err == nil, err
}

// headBranch is the branch that HEAD in a git folder names, or empty. It reads the
// file itself, since most commands ask about every worktree, and go-git resolves
// each folder of the path several times.
func (r *Repo) headBranch(ctx context.Context, admin string) string {
	var target string
	if r.reftable() {
		target, _ = Text(ctx, admin, "--git-dir=.", "symbolic-ref", "--quiet", "HEAD")
	} else if name, ok := strings.CutPrefix(readLine(filepath.Join(admin, "HEAD")), "ref:"); ok {
		target = strings.TrimSpace(name)
	} else { // core.preferSymlinkRefs
		target, _ = os.Readlink(filepath.Join(admin, "HEAD"))
	}
	return shortBranch(target)
}

func shortBranch(ref string) string {
	if name, ok := strings.CutPrefix(ref, Heads); ok {
		return name
	}
	return ""
}

// Commit resolves rev, as seen from dir, to a commit id. It is empty when rev
// names none.
func Commit(ctx context.Context, dir, rev string) (string, error) {
	id, err := Text(ctx, dir, "rev-parse", "--verify", "--quiet", "--end-of-options", rev+"^{commit}")
	if run.ExitCode(err) == 1 {
		return "", nil
	}
	return id, err
}

// BranchAt is the branch that the worktree or git folder dir is on, or empty.
func (r *Repo) BranchAt(ctx context.Context, dir string) string {
	return r.headBranch(ctx, cmp.Or(AdminOf(dir), dir))
}
