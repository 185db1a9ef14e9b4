package git

import (
	"context"
	"os"

	"github.com/iterative-works/iw/internal/run"
)

// BranchRename is a branch's old and new name, and the commit that it was at.
type BranchRename struct{ From, To, Commit string }

// RenameBranch is git branch -m for the branch of w. It may be called again after a kill.
// Git inherits the lock, and a signal to iw's process group does not reach it.
func (r *Repo) RenameBranch(ctx context.Context, w Worktree, rename BranchRename, lock *os.File) error {
	repoLock, err := r.Lock(ctx) // git fails if another is writing the config
	if err != nil {
		return err
	}
	defer repoLock.Release()
	from, to := Heads+rename.From, Heads+rename.To
	tips, err := r.Tips(ctx, from, to)
	if err != nil {
		return err
	}
	move := r.Command("branch", "--move", "--", rename.From, rename.To)
	// Git deletes the old ref, then writes the new one, then updates HEAD. A kill may have come between any two of
	// these.
	var commands []run.Cmd
	switch {
	case tips[from] == "" && tips[to] == "" && rename.Commit != "":
		commands = append(commands, r.Command("update-ref", from, rename.Commit, ""), move)
	case tips[to] == "":
		commands = append(commands, move)
	case r.BranchAt(ctx, w.Dir) != rename.From: // it is done, and the old name may be a new branch's
	case tips[from] == "":
		commands = append(commands, w.Command("symbolic-ref", "HEAD", to))
	default:
		commands = append(commands, move) // git says that the name is taken
	}
	for _, cmd := range commands {
		cmd.Session = true
		cmd.Files = []*os.File{lock}
		if err := cmd.Run(ctx); err != nil {
			return err
		}
	}
	return nil
}
