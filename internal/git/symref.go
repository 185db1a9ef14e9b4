package git

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/iterative-works/iw/internal/paths"
)

// BranchAt is the branch that the worktree or git folder dir is on, or empty.
func (r *Repo) BranchAt(ctx context.Context, dir string) string {
	return r.headBranch(ctx, cmp.Or(AdminOf(dir), dir))
}

// headBranch is the branch that HEAD in a git folder names, or empty.
func (r *Repo) headBranch(ctx context.Context, admin string) string {
	return shortBranch(r.symbolicRef(ctx, admin, "HEAD"))
}

// Target is the full name that a symbolic ref points to, or empty.
func (r *Repo) Target(ctx context.Context, ref string) string {
	return r.symbolicRef(ctx, r.Common, ref)
}

// symbolicRef is the target of a symbolic ref in gitDir, or empty if there is no such ref.
func (r *Repo) symbolicRef(ctx context.Context, gitDir, name string) string {
	if !UsesReftable(r.Common) {
		if !paths.Exists(filepath.Join(gitDir, name)) { // symbolic refs are never packed
			return ""
		}
		if ref, err := readRef(gitDir, name); err == nil {
			return ref.Target().String()
		}
	}
	target, _ := Text(ctx, gitDir, "--git-dir=.", "symbolic-ref", "--quiet", name)
	return target
}

func shortBranch(ref string) string {
	if name, ok := strings.CutPrefix(ref, Heads); ok {
		return name
	}
	return ""
}
