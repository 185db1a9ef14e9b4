package remove

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/iterative-works/iw/internal/event"
	"github.com/iterative-works/iw/internal/fault"
	"github.com/iterative-works/iw/internal/op"
	"github.com/iterative-works/iw/internal/project"
	"github.com/iterative-works/iw/internal/tcpports"
	"github.com/iterative-works/iw/internal/teardown"
	"github.com/iterative-works/iw/internal/trash"
	"github.com/iterative-works/iw/internal/ui"
	"github.com/iterative-works/iw/port"
)

// conclusion is what follows a worktree's move to the trash. Each step may be done
// again, so it also finishes a removal that was killed. It needs the key's lock.
//
// The workspace's programs end only now, so that a move that fails leaves them as
// they were. They cannot be paused meanwhile: tmux wakes a pane's shell at once,
// which then takes the terminal from its stopped job.
type conclusion struct {
	project *project.Project
	caller  *op.Caller
	report  *project.Report
	// sessions are those of the workspaces that are to close.
	sessions teardown.Sessions
	// purges decides, once the programs have ended, whether the entry goes for good.
	purges func(trash.Entry) bool

	closed   bool
	closeErr error
}

func (c *conclusion) run(ctx context.Context, locked *trash.LockedEntry) error {
	defer locked.Release()
	ctx = context.WithoutCancel(ctx)
	c.caller.Emit(Moved{})
	c.report.Removal.Removed = true
	c.report.Removal.BranchDeleted = locked.BranchDeleted
	if !pathReused(locked.Entry) { // as it may be after a kill
		c.endPrograms(ctx, locked.Entry)
		c.clearPath(locked)
		if c.closeErr == nil {
			c.report.Workspace.Open = new(false)
		}
		if err := c.project.StartJournal(locked.Key).Remove(); err != nil {
			return err
		}
	}
	c.releasePorts(ctx, locked.Entry)
	c.reportBranch(locked)
	removed := event.Removed{Key: locked.Key, Branch: locked.Branch, BranchDeleted: locked.BranchDeleted, Purged: c.purges(locked.Entry)}
	if removed.Purged {
		if err := locked.Purge(ctx); err != nil {
			return errors.Join(c.closeErr, err)
		}
		c.caller.Emit(removed)
		takeDownStacks(ctx, c.project, c.caller, locked.Entry)
		return c.closeErr
	}
	c.report.Removal.Trash = &locked.ID
	c.caller.Emit(removed)
	return errors.Join(c.closeErr, sweeperOf(c.project).Want(locked.Entry), locked.Done())
}

// endPrograms closes the workspaces, once, and waits for what ran in them.
func (c *conclusion) endPrograms(ctx context.Context, e trash.Entry) {
	if c.closed {
		return
	}
	c.closed = true
	c.closeErr = closeRemoved(context.WithoutCancel(ctx), c.project, c.caller, e)
	c.sessions.End()
}

// clearPath frees the worktree's path of what its own programs wrote there last.
func (c *conclusion) clearPath(locked *trash.LockedEntry) {
	if len(c.sessions) > 0 && c.closeErr == nil {
		late, _ := locked.TakeLateFiles() // what stays gets the warning
		if len(late) > 0 {
			c.caller.Emit(LateFiles{Paths: late})
		}
	}
	if !locked.Missing && !trash.Vacant(locked.Dir) {
		c.caller.Warn("A program that is still running has made %s again. It was left as it is", locked.Dir)
	}
}

func (c *conclusion) releasePorts(ctx context.Context, e trash.Entry) {
	admin := filepath.Join(c.project.Repo.Common, "worktrees", e.Admin)
	if _, reused := c.project.Repo.WorktreeAt(ctx, admin); reused {
		return
	}
	if _, err := tcpports.Release(ctx, admin); err != nil {
		c.caller.Warn("The ports of %s were not released: %s", e.Key, err)
	}
	c.report.Ports = map[string]int{}
}

func (c *conclusion) reportBranch(locked *trash.LockedEntry) {
	if locked.BranchKept != nil {
		c.caller.Warn("Branch '%s' was not deleted: %s", locked.Branch, locked.BranchKept)
	} else if locked.Branch != "" {
		c.caller.Emit(BranchSettled{Branch: locked.Branch, Tip: locked.Tip, Deleted: locked.BranchDeleted})
	}
}

// closeRemoved closes every workspace that the worktree had.
func closeRemoved(ctx context.Context, p *project.Project, caller *op.Caller, e trash.Entry) (err error) {
	for _, w := range workspacesOf(p, e) {
		err = errors.Join(err, closeNamed(ctx, caller, w.Backend, w.Ref))
	}
	return err
}

// workspacesOf has the backend and the reference of each, unless its server has stopped.
func workspacesOf(p *project.Project, e trash.Entry) (found []project.Located) {
	for _, w := range e.AllWorkspaces() {
		backend := p.BackendAt(port.Server{Backend: w.Backend, Address: w.Server})
		if backend == nil || port.Stopped(backend) {
			continue
		}
		// One that the user renamed may have lost its tie along with the folder.
		ref := p.Ref(e.Key, e.Dir)
		ref.Name = w.Name
		found = append(found, project.Located{Backend: backend, Ref: ref})
	}
	return found
}

func closeNamed(ctx context.Context, caller *op.Caller, backend port.Backend, ref port.Ref) error {
	info := backend.Describe()
	caller.Emit(ClosingWorkspace{Backend: info, Name: ref.Name})
	if err := backend.Close(ctx, ref); err != nil && !errors.Is(err, port.ErrNotFound) {
		failed := fault.From(fmt.Errorf("the worktree is removed, but its %s is still open: %w", info.Noun, err))
		failed.Message = ui.Capitalised(failed.Message)
		return failed
	}
	caller.Emit(WorkspaceGone{Backend: info})
	return nil
}
