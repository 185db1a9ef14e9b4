package project

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/git"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/trash"
)

// seek looks for the folder of a Missing checkout, in case it was moved. If the repository itself has
// moved, git fails in every worktree until the links are repaired, so seek repairs them at once, outside
// any plan.
func seek(ctx context.Context, p *Project, seeker *git.Seeker, c *Checkout) {
	// The trash may have set the folder aside, to delete it once it has been copied.
	if trash.IsMoving(c.Worktree) {
		return
	}
	var dir string
	dir, c.lookalike = seeker.Find(c.Worktree)
	if dir == "" {
		return
	}
	c.MovedFrom = c.Dir
	c.Dir = dir
	c.Missing = false
	stranded := !paths.Same(git.AdminOf(dir), c.Admin)
	if stranded && p.MayMend && p.Repo.Repair(ctx, c.Worktree) == nil {
		c.MovedFrom = ""
	}
}

// HalfTrashed is the error for a checkout that is Missing because the trash is moving it.
func (c *Checkout) HalfTrashed() error {
	if !c.Missing || !trash.IsMoving(c.Worktree) {
		return nil
	}
	return fault.New(CodeNotFound, "%s is halfway into or out of the trash", c.Key).
		WithHint("If the command that moves it was interrupted, run 'iw doctor --fix'")
}

// BrokenLink is the error for a Missing checkout whose files may well be there.
// Clearing its registration would leave them without their index and branch.
func (c *Checkout) BrokenLink() error {
	if !c.Missing {
		return nil
	}
	dir := c.lookalike
	if dir == "" && !trash.Vacant(c.Dir) && !isOwnRepository(c.Dir) {
		dir = c.Dir
	}
	if dir == "" {
		return nil
	}
	return fault.New(git.CodeBrokenLink, "%s may be the worktree of %s, but does not lead to this repository", dir, c.Key).
		WithHint("If it is, run here: git worktree repair %s\nIf not, move it away", run.Quote(dir))
}

func isOwnRepository(dir string) bool {
	admin := git.AdminOf(dir)
	return admin != "" && paths.Exists(filepath.Join(admin, "HEAD"))
}

// IfMoved ends the advice on a checkout whose folder was not found.
const IfMoved = "If it was moved, run 'git worktree repair' in its new place"

// Absence is the error for a checkout that is Missing.
func Absence(p *Project, c *Checkout) error {
	if err := cmp.Or(c.HalfTrashed(), c.BrokenLink()); err != nil {
		return err
	}
	gone := fault.New(CodeNotFound, "Worktree not found: %s", filepath.Base(c.Dir))
	if c.Locked {
		return gone.WithHint("It is locked, as for a disk that is not mounted. Bring it back, or run: git worktree unlock %s", run.Quote(c.Dir))
	}
	return gone.WithHint("Use '%s' to create a new worktree\n%s", p.CommandToStart(c), IfMoved)
}

// CommandToStart gives the checkout's branch a new worktree. iw start takes only a tracker's key by itself.
func (p *Project) CommandToStart(c *Checkout) string {
	isIssue := wholeKey(c.Key) != ""
	switch {
	case c.Branch == "" && !isIssue:
		return "iw start --branch " + c.Key
	case c.Branch == "", isIssue && c.Branch == p.Config.Worktree.BranchName(p.Name(), c.Key):
		return "iw start " + c.Key
	case isIssue:
		return run.Quote("iw", "start", c.Key, "--branch", c.Branch)
	}
	return run.Quote("iw", "start", "--branch", c.Branch)
}
