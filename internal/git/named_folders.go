package git

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/iterative-works/iw/internal/run"
)

// When git searches for its repository, it can find the wrong one: it obeys a core.worktree that all
// worktrees share, and takes a damaged worktree for part of an enclosing repository. The commands of this
// file name both folders. Use them for every git that writes, or that reads a work tree.

// At is the checkout whose top is dir, for running commands there. If dir is
// none, they fail.
func At(dir string) Worktree {
	return Worktree{Dir: dir, Admin: cmp.Or(AdminOf(dir), filepath.Join(dir, ".git"))}
}

// Command is git with args, run at the worktree's top, with its git folder and
// work tree named.
func (w Worktree) Command(args ...string) run.Cmd {
	return Command(w.Dir, append([]string{"--git-dir=" + w.Admin, "--work-tree=" + w.Dir}, args...)...)
}

// Text runs Command, and returns its output without the final newline.
func (w Worktree) Text(ctx context.Context, args ...string) (string, error) {
	return textOf(ctx, w.Command(args...))
}

// Fields runs Command, and splits its output at the NUL bytes that -z asks for.
func (w Worktree) Fields(ctx context.Context, args ...string) ([]string, error) {
	return fieldsOf(ctx, w.Command(args...))
}

// Command is git with args, for what all worktrees share: refs, objects and
// configuration. It runs in Root, from where git resolves a relative remote or hook.
func (r *Repo) Command(args ...string) run.Cmd {
	if r.Main == "" {
		return Command(r.Common, append([]string{"--git-dir=" + r.Common}, args...)...)
	}
	return Worktree{Dir: r.Main, Admin: r.mainAdmin()}.Command(args...)
}

// Text runs Command, and returns its output without the final newline.
func (r *Repo) Text(ctx context.Context, args ...string) (string, error) {
	return textOf(ctx, r.Command(args...))
}

// mainAdmin is the git folder of r.Main, which in a bare layout is a linked worktree.
func (r *Repo) mainAdmin() string { return cmp.Or(r.linkedMain, r.Common) }
