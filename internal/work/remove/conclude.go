package remove

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/paths"
	"github.com/iterative-works/iw/internal/ports"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/run"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/port"
)

// conclude does what follows the move to the trash. Each step may be done again,
// so it also finishes a removal that was killed. It needs the key's lock.
func conclude(ctx context.Context, p *project.Project, console *ui.Console, claim *trash.Claim, purge bool, report *project.Report) error {
	defer claim.Release()
	ctx = context.WithoutCancel(ctx)
	console.Say("Worktree removed")
	report.Removal.Removed = true
	report.Removal.BranchDeleted = claim.BranchDeleted

	admin := filepath.Join(p.Repo.Common, "worktrees", claim.Admin)
	if _, reused := p.Repo.WorktreeAt(ctx, admin); !reused {
		if _, err := ports.Release(ctx, admin); err != nil {
			console.Warn("The ports of %s were not released: %s", claim.Key, err)
		}
		report.Ports = map[string]int{}
	}
	var closeErr error
	// After a kill the path, and the workspace with it, may be a new worktree's.
	if !paths.Exists(filepath.Join(claim.Dir, ".git")) {
		closeErr = closeRemoved(ctx, p, console, claim.Entry)
		if closeErr == nil {
			report.Workspace.Open = new(false)
		}
		if err := p.StartJournal(claim.Key).Remove(); err != nil {
			return err
		}
		if !claim.Missing && !trash.Vacant(claim.Dir) {
			console.Warn("A program that is still running has made %s again. It was left as it is", claim.Dir)
		}
	}
	sayWhatBecameOfBranch(console, claim)
	if purge {
		return errors.Join(closeErr, claim.Purge(ctx))
	}
	report.Removal.Trash = &claim.ID
	console.Say("Undo with: iw undo %s", run.Quote(claim.Key))
	return errors.Join(closeErr, trash.Of(p.Repo).WantSweep(claim.Entry, p.Config.Trash.Discard), claim.Done())
}

func sayWhatBecameOfBranch(console *ui.Console, claim *trash.Claim) {
	switch {
	case claim.BranchKept != nil:
		console.Warn("Branch '%s' was not deleted: %s", claim.Branch, claim.BranchKept)
	case claim.BranchDeleted:
		console.Say("Branch '%s' deleted (was %.12s)", claim.Branch, claim.Tip)
	case claim.Branch != "":
		console.Say("Branch '%s' was not deleted (delete manually if needed)", claim.Branch)
	}
}

// closeRemoved closes every workspace that the worktree had.
func closeRemoved(ctx context.Context, p *project.Project, console *ui.Console, e trash.Entry) (err error) {
	for _, w := range e.AllWorkspaces() {
		backend := p.BackendAt(port.Place{Backend: w.Backend, Server: w.Server})
		if backend == nil || port.Stopped(backend) {
			continue
		}
		// One that the user renamed may have lost its tie along with the folder.
		ref := p.Ref(e.Key, e.Dir)
		ref.Name = w.Name
		err = errors.Join(err, closeNamed(ctx, console, backend, ref))
	}
	return err
}

func closeNamed(ctx context.Context, console *ui.Console, backend port.Backend, ref port.Ref) error {
	info := backend.Describe()
	console.Say("Killing %s %s '%s'...", info.Name, info.Noun, ref.Name)
	if err := backend.Close(ctx, ref); err != nil && !errors.Is(err, port.ErrNotFound) {
		failed := fault.From(fmt.Errorf("the worktree is removed, but its %s is still open: %w", info.Noun, err))
		failed.Message = ui.Capitalised(failed.Message)
		return failed
	}
	console.Say("%s killed", ui.Capitalised(info.Noun))
	return nil
}
