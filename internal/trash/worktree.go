package trash

import "github.com/iterative-works/iw/internal/git"

// Worktree is the removed worktree as it lies in the trash, for reading what iw stored in it.
func (e Entry) Worktree() git.Worktree {
	return git.Worktree{Dir: e.Files(), Admin: e.adminDir(), Branch: e.Branch, Missing: true}
}
