package git

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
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

// symbolicRef reads the file itself: such refs are never packed, most commands
// ask about every worktree, and go-git resolves each folder of the path several times.
func (r *Repo) symbolicRef(ctx context.Context, gitDir, name string) string {
	if usesReftable(r.Common) {
		target, _ := Text(ctx, gitDir, "--git-dir=.", "symbolic-ref", "--quiet", name)
		return target
	}
	path := filepath.Join(gitDir, name)
	if target, ok := strings.CutPrefix(readLine(path), "ref:"); ok {
		return strings.TrimSpace(target)
	}
	target, _ := os.Readlink(path) // core.preferSymlinkRefs
	return target
}

func shortBranch(ref string) string {
	if name, ok := strings.CutPrefix(ref, Heads); ok {
		return name
	}
	return ""
}
